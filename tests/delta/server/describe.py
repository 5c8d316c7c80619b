"""DESCRIBE … AS JSON and SHOW CREATE TABLE, which Spark refuses on Delta tables.

Both are written from Delta's own log, in the shapes that Databricks answers with.
"""

import json

from pyspark.sql.types import StructField

from .column_types import Json, comment_sql, field_json, type_sql, with_lengths
from .keys import key_clause
from .metastore import Policy, Table
from .spark import Spark
from .tokens import backtick, backtick_if_needed, literal


class Description:
    def __init__(self, spark: Spark, table: Table) -> None:
        self.table = table
        self.metadata = spark.delta_metadata(table.name)
        self.fields = [
            StructField(each.name, with_lengths(each), each.nullable, each.metadata)
            for each in self.metadata.schema.fields
        ]
        self.properties = spark.properties(table.name)
        paths = json.loads(self.properties.get("clusteringColumns", "[]"))
        self.clustering = [".".join(map(backtick_if_needed, path)) for path in paths]
        if table.cluster_by_auto:
            self.properties["clusterByAuto"] = "true"

    def as_json(self) -> str:
        table = self.table
        external = table.kind == "EXTERNAL"
        constraints = ", ".join(f"({key.name},{key_clause(key)})" for key in table.keys)
        always = {
            "table_name": table.name.table,
            "catalog_name": table.name.catalog,
            "namespace": [table.name.schema],
            "schema_name": table.name.schema,
            "columns": [field_json(each) for each in self.fields],
            "type": table.kind,
            "provider": "delta",
            "comment": self.metadata.comment,
            "collation": self.metadata.collation,
            "location": table.location if external else "",
            "is_managed_location": not external,
            "table_properties": self.properties,
        }
        when_used = {
            "partition_columns": self.metadata.partition_columns,
            "clustering_columns": self.clustering,
            "table_constraints": constraints and f"[{constraints}]",
            "row_filter": table.row_filter and _policy_json(table.row_filter, "column_names"),
            "column_masks": [
                {"column_name": column, **_policy_json(mask, "using_column_names")}
                for column, mask in table.masks.items()
            ],
        }
        used = {key: value for key, value in when_used.items() if value}
        return json.dumps(always | used, ensure_ascii=False)

    def as_sql(self) -> str:
        table = self.table
        items = [self._column_sql(each) for each in self.fields]
        items += [f"CONSTRAINT {backtick(key.name)} {key_clause(key)}" for key in table.keys]
        noun = "STREAMING TABLE" if table.kind == "STREAMING_TABLE" else "TABLE"
        name = ".".join(map(backtick_if_needed, table.name))
        lines = [f"CREATE {noun} {name} {_block(items)}", "USING delta"]
        if self.metadata.partition_columns:
            lines.append(f"PARTITIONED BY ({_names(self.metadata.partition_columns)})")
        if table.cluster_by_auto:
            lines.append("CLUSTER BY AUTO")
        elif self.clustering:
            lines.append(f"CLUSTER BY ({', '.join(self.clustering)})")
        if self.metadata.comment:
            lines.append(f"COMMENT {literal(self.metadata.comment)}")
        if table.row_filter:
            row_filter = table.row_filter
            lines.append(f"WITH ROW FILTER {row_filter.function} ON ({_names(row_filter.columns)})")
        if table.kind == "EXTERNAL":
            lines.append(f"LOCATION {literal(str(table.location))}")
        pairs = [f"{literal(key)} = {literal(value)}" for key, value in self.properties.items()]
        lines.append(f"TBLPROPERTIES {_block(pairs)}")
        return "\n".join(lines) + "\n"

    def _column_sql(self, field: StructField) -> str:
        stored = field.metadata
        # A reserved word stays unquoted, as on Databricks.
        sql = f"{backtick_if_needed(field.name)} {type_sql(field.dataType)}"
        if not field.nullable:
            sql += " NOT NULL"
        if "delta.identity.start" in stored:
            when = "BY DEFAULT" if stored["delta.identity.allowExplicitInsert"] else "ALWAYS"
            start, step = stored["delta.identity.start"], stored["delta.identity.step"]
            sql += f" GENERATED {when} AS IDENTITY (START WITH {start} INCREMENT BY {step})"
        if "delta.generationExpression" in stored:
            sql += f" GENERATED ALWAYS AS ( {stored['delta.generationExpression']} )"
        if "CURRENT_DEFAULT" in stored:
            sql += f" DEFAULT {stored['CURRENT_DEFAULT']}"
        sql += comment_sql(field)
        if mask := self.table.masks.get(field.name):
            sql += f" MASK {mask.function}"
            if mask.columns:
                sql += f" USING COLUMNS({_names(mask.columns)})"
        return sql


def _names(names: list[str]) -> str:
    return ", ".join(map(backtick_if_needed, names))


def _block(items: list[str]) -> str:
    return "(\n  " + ",\n  ".join(items) + ")"


def _policy_json(policy: Policy, columns_key: str) -> Json:
    function = zip(("catalog_name", "schema_name", "function_name"), policy.function, strict=True)
    return {"function_name": dict(function), columns_key: policy.columns}


def table_info(table: Table) -> Json:
    """The part of `GET /api/2.1/unity-catalog/tables/{name}` that no SQL gives: RELY."""
    constraints = []
    for key in table.keys:
        body = {"name": key.name, "child_columns": key.columns, "rely": key.rely}
        if key.parent:
            body["parent_table"] = ".".join(key.parent.name)
            body["parent_columns"] = key.parent_columns
        constraints.append({f"{'foreign' if key.parent else 'primary'}_key_constraint": body})
    info = {"full_name": ".".join(table.name), "table_type": table.kind}
    return {**info, "table_constraints": constraints} if constraints else info
