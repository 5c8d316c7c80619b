"""Statements as the Statement Execution API shows them: states, manifests and chunks."""

import traceback
import uuid
from concurrent.futures import Future, ThreadPoolExecutor, wait

from .column_types import Json
from .errors import SqlError
from .spark import Result
from .warehouse import Warehouse

# Small, so that ordinary results arrive in several chunks.
CHUNK_ROWS = 25
WORKERS = 4


class Executions:
    """An unknown id or chunk is a `LookupError`."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._pool = ThreadPoolExecutor(WORKERS)
        self._futures: dict[str, Future[Result]] = {}

    def submit(self, request: Json) -> Json:
        seconds = int(request.get("wait_timeout", "10s").removesuffix("s"))
        if seconds != 0 and not 5 <= seconds <= 50:
            raise ValueError("wait_timeout must be 0s, or from 5s to 50s.")
        parameters = {each["name"]: each.get("value") for each in request.get("parameters", [])}
        identifier = str(uuid.uuid4())
        future = self._pool.submit(self._execute, request["statement"], parameters)
        self._futures[identifier] = future
        if seconds == 0:
            return {"statement_id": identifier, "status": {"state": "PENDING"}}
        wait([future], seconds)
        return self.status(identifier)

    def cancel(self, identifier: str) -> Json:
        """A statement that has started wins the race, as it may on Databricks."""
        self._futures[identifier].cancel()
        return {}

    def status(self, identifier: str) -> Json:
        return {"statement_id": identifier, **self._outcome(identifier)}

    def chunk(self, identifier: str, index: int) -> Json:
        rows = self._futures[identifier].result().rows
        offset = index * CHUNK_ROWS
        if offset >= len(rows):
            raise LookupError(index)
        data = rows[offset : offset + CHUNK_ROWS]
        chunk = {"chunk_index": index, "row_offset": offset, "row_count": len(data)}
        if offset + CHUNK_ROWS >= len(rows):
            return {**chunk, "data_array": data}
        link = f"/api/2.0/sql/statements/{identifier}/result/chunks/{index + 1}"
        following = {"next_chunk_index": index + 1, "next_chunk_internal_link": link}
        return {**chunk, "data_array": data, **following}

    def _execute(self, sql: str, parameters: dict[str, str | None]) -> Result:
        try:
            return self._warehouse.execute(sql, parameters)
        except SqlError:
            raise
        except Exception as error:
            raise SqlError(f"[TEST_SERVER_BUG] {traceback.format_exc()}") from error

    def _outcome(self, identifier: str) -> Json:
        future = self._futures[identifier]
        if future.cancelled():
            return {"status": {"state": "CANCELED"}}
        if not future.done():
            return {"status": {"state": "RUNNING" if future.running() else "PENDING"}}
        try:
            result = future.result()
        except SqlError as failure:
            error = {"error_code": "BAD_REQUEST", "message": str(failure)}
            state = {"sql_state": failure.sql_state} if failure.sql_state else {}
            return {"status": {"state": "FAILED", "error": error, **state}}

        columns = [
            {"name": name, "position": position, "type_name": "STRING", "type_text": "STRING"}
            for position, name in enumerate(result.columns)
        ]
        manifest = {
            "format": "JSON_ARRAY",
            "schema": {"column_count": len(columns), "columns": columns},
            "total_row_count": len(result.rows),
            "total_chunk_count": len(range(0, len(result.rows), CHUNK_ROWS)),
            "truncated": False,
        }
        first = self.chunk(identifier, 0) if result.rows else {}
        return {"status": {"state": "SUCCEEDED"}, "manifest": manifest, "result": first}
