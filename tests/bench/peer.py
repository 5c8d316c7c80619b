"""Runs the Python delta-engine against a Statement Execution API.

Reads a job as JSON on stdin, and prints what the sync took and found. A job with `recordings` keeps the
answers of those runs in memory, and is timed on them without any I/O.
"""

import http.client
import json
import logging
import statistics
import sys
import time
from typing import Any
from urllib.parse import urlsplit

from delta_engine import schema
from delta_engine.databricks import build_sql_engine

TYPES = {
    "bigint": schema.Long(),
    "string": schema.String(),
    "date": schema.Date(),
    "decimal(12,2)": schema.Decimal(12, 2),
    "array<string>": schema.Array(schema.String()),
}


class Row(dict[str, str | None]):
    """The package reads a cell by its position, or by its name as an attribute."""

    def __getattr__(self, name: str) -> str | None:
        return super().__getitem__(name)

    def __getitem__(self, position: Any) -> str | None:
        return list(self.values())[int(position)]


class Connection:
    """As much of a DB-API connection and cursor as the package uses, on one kept-alive socket."""

    def __init__(self, options: dict[str, str], answers: dict[str, list[Row]] | None) -> None:
        self.answers = answers
        self.http = http.client.HTTPConnection(urlsplit(options["host"]).netloc)
        self.headers = {"Authorization": f"Bearer {options['token']}"}
        self.request = {"warehouse_id": options["warehouseId"], "wait_timeout": "50s"}
        self.rows: list[Row] = []

    def cursor(self) -> "Connection":
        return self

    def execute(self, statement: str) -> None:
        if self.answers is not None and statement in self.answers:
            self.rows = self.answers[statement]
            return
        body = json.dumps({**self.request, "statement": statement}).encode()
        self.http.request("POST", "/api/2.0/sql/statements", body, self.headers)
        answer = json.load(self.http.getresponse())
        if answer["status"]["state"] != "SUCCEEDED":
            raise RuntimeError(answer["status"]["error"]["message"])
        columns = answer.get("manifest", {}).get("schema", {}).get("columns", [])
        names = [column["name"] for column in columns]
        rows = answer.get("result", {}).get("data_array", [])
        self.rows = [Row(zip(names, cells, strict=True)) for cells in rows]
        if self.answers is not None:
            self.answers[statement] = self.rows

    def fetchall(self) -> list[Row]:
        return self.rows

    def close(self) -> None:
        pass


def declare(tables: list[dict[str, Any]]) -> list[schema.DeltaTable]:
    """Parents come before their children."""
    declared: dict[str, schema.DeltaTable] = {}
    for table in tables:
        columns = [
            schema.Column(
                column["name"],
                TYPES[column["type"]],
                nullable=column.get("nullable", True),
                comment=column.get("comment", ""),
                tags=column.get("tags", {}),
            )
            for column in table["columns"]
        ]
        keys = [
            schema.ForeignKey(key["columns"], declared[key["references"]])
            for key in table.get("foreign_keys", [])
        ]
        name = f"{table['catalog']}.{table['schema']}.{table['name']}"
        declared[name] = schema.DeltaTable(**{**table, "columns": columns, "foreign_keys": keys})
    return list(declared.values())


def main() -> None:
    logging.disable(logging.CRITICAL)
    job = json.load(sys.stdin)
    answers: dict[str, list[Row]] | None = {} if "recordings" in job else None
    for part in job.get("recordings", []):
        build_sql_engine(Connection(part["options"], answers)).sync(*declare(part["tables"]), dry_run=True)
    engine = build_sql_engine(Connection(job["options"], answers))
    seconds = []
    for _ in range(job.get("runs", 1)):
        started = time.perf_counter()
        report = engine.sync(*declare(job["tables"]), dry_run=job["dryRun"]).to_dict()
        seconds.append(time.perf_counter() - started)
    json.dump({"seconds": statistics.median(seconds), "report": report}, sys.stdout)


if __name__ == "__main__":
    main()
