"""Sends each statement to Spark, or to the part that stands in for Unity Catalog."""

from collections.abc import Mapping

from .alter import Alteration
from .create import create_table
from .describe import Description
from .errors import refusal
from .information_schema import InformationSchema
from .metastore import Metastore
from .names import CATALOGS, read_name, spark_schema, translate_names
from .spark import Result, Spark
from .tokens import Statement


class Warehouse:
    def __init__(self, spark: Spark) -> None:
        self.spark = spark
        self.metastore = Metastore()
        self._information_schema = InformationSchema(spark, self.metastore)

    def execute(self, sql: str, parameters: Mapping[str, str | None]) -> Result:
        statement = Statement(sql)
        names = translate_names(statement)
        if views := [name for name in names if name.schema == "information_schema"]:
            return self._information_schema.query(statement.edited(), views, parameters)

        handlers = {
            "ALTER": self._alter,
            "CREATE": self._create,
            "DROP SCHEMA": self._drop_schema,
            "DROP TABLE": self._drop_table,
            "DROP VIEW": self._drop_table,
            "DESCRIBE TABLE EXTENDED": self._describe,
            "SHOW CREATE TABLE": self._show_create,
            "GRANT": self._grant,
            "SHOW GRANTS ON TABLE": self._show_grants,
        }
        for opening, handle in handlers.items():
            if statement.take(opening):
                return handle(statement)
        return self.spark.run(statement.edited(), parameters)

    def _alter(self, statement: Statement) -> Result:
        if statement.at("TABLE", "STREAMING TABLE"):
            return Alteration(self.spark, self.metastore, statement).run()
        return self.spark.run(statement.edited())

    def _create(self, statement: Statement) -> Result:
        if statement.at("TABLE", "EXTERNAL TABLE", "STREAMING TABLE", "VIEW"):
            return create_table(self.spark, self.metastore, statement)
        schema = self._read_schema(statement) if statement.take("SCHEMA") else None
        result = self.spark.run(statement.edited())
        if schema:
            self.metastore.schemas.add(schema)
        return result

    def _drop_schema(self, statement: Statement) -> Result:
        schema = self._read_schema(statement)
        result = self.spark.run(statement.edited())
        self.metastore.schemas.discard(schema)
        for table in self.metastore.all_tables():
            if table.name[:2] == schema:
                self.metastore.forget(table)
        return result

    def _read_schema(self, statement: Statement) -> tuple[str, str]:
        statement.take("IF NOT EXISTS", "IF EXISTS")
        first = statement.position
        catalog = statement.name().lower()
        statement.expect(".")
        schema = statement.name().lower()
        if catalog not in CATALOGS:
            raise refusal("NO_SUCH_CATALOG_EXCEPTION", f"There is no catalog {catalog}.", "42704")
        if spark_schema(catalog, schema) != schema:
            statement.replace(first, spark_schema(catalog, schema))
        return catalog, schema

    def _drop_table(self, statement: Statement) -> Result:
        statement.take("IF EXISTS")
        table = self.metastore.tables.get(read_name(statement))
        result = self.spark.run(statement.edited())
        if table:
            self.metastore.forget(table)
        return result

    def _describe(self, statement: Statement) -> Result:
        table = self.metastore.table(read_name(statement))
        if table.provider != "delta" or not statement.take("AS JSON"):
            return self.spark.run(statement.edited())
        statement.expect_end()
        return Result(["json_metadata"], [[Description(self.spark, table).as_json()]])

    def _show_create(self, statement: Statement) -> Result:
        table = self.metastore.table(read_name(statement))
        if table.provider != "delta":
            return self.spark.run(statement.edited())
        statement.expect_end()
        return Result(["createtab_stmt"], [[Description(self.spark, table).as_sql()]])

    def _grant(self, statement: Statement) -> Result:
        privileges = statement.separated(statement.name)
        statement.expect("ON TABLE")
        table = self.metastore.table(read_name(statement))
        statement.expect("TO")
        principal = statement.name()
        table.grants = table.grants | {(principal, each.upper()) for each in privileges}
        return Result()

    def _show_grants(self, statement: Statement) -> Result:
        table = self.metastore.table(read_name(statement))
        rows = [[*grant, "TABLE", ".".join(table.name)] for grant in sorted(table.grants)]
        return Result(["Principal", "ActionType", "ObjectType", "ObjectKey"], rows)
