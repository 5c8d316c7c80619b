"""Primary and foreign keys. They are informational: no row is checked against them."""

from collections.abc import Sequence

from pyspark.sql.types import StructField

from .errors import refusal
from .metastore import Key, Metastore, Table
from .names import read_name
from .spark import Spark
from .tokens import Statement, backtick


def at_key(statement: Statement) -> bool:
    start = statement.position
    if statement.take("CONSTRAINT"):
        statement.position += 1
    found = statement.at("PRIMARY KEY (", "FOREIGN KEY (")
    statement.position = start
    return found


def read_key(metastore: Metastore, statement: Statement, table: Table) -> Key:
    name = statement.name().lower() if statement.take("CONSTRAINT") else None
    if statement.take("PRIMARY KEY"):
        key = Key(name or f"{table.name.table}_pk", statement.parenthesised(statement.name))
    else:
        statement.expect("FOREIGN KEY")
        columns = statement.parenthesised(statement.name)
        statement.expect("REFERENCES")
        parent_name = read_name(statement)
        parent = table if parent_name == table.name else metastore.table(parent_name)
        # So two unnamed keys to one parent collide, as they do on Databricks.
        key = Key(name or f"{table.name.table}_{parent_name.table}_fk", columns, parent=parent)
        if statement.at("("):
            key.parent_columns = statement.parenthesised(statement.name)
        elif parent.primary_key:
            key.parent_columns = list(parent.primary_key.columns)
    key.rely = statement.take("RELY")
    if not key.rely:
        statement.take("NORELY")
    return key


def add_key(spark: Spark, metastore: Metastore, table: Table, key: Key) -> None:
    fields = _fields(spark, table, key.columns)
    if key.parent:
        _check_reference(spark, key, key.parent, fields)
    elif table.primary_key:
        raise refusal("PRIMARY_KEY_ALREADY_EXISTS", f"{table.name} already has a primary key.")
    elif any(each.nullable for each in fields):
        raise refusal("PRIMARY_KEY_COLUMN_NULLABLE", "A primary key's columns must be NOT NULL.")

    neighbours = [pair for pair in metastore.all_keys() if pair[0].name[:2] == table.name[:2]]
    if key.name in [each.name for each in table.keys] + [each.name for _, each in neighbours]:
        raise refusal("CONSTRAINT_ALREADY_EXISTS", f"The schema has a constraint {key.name}.")
    table.keys = [*table.keys, key]


def drop_key(metastore: Metastore, statement: Statement, table: Table, key: Key) -> None:
    cascade = statement.take("CASCADE")
    if not cascade:
        statement.take("RESTRICT")
    statement.expect_end()
    if not key.parent and not cascade and metastore.children(table):
        raise refusal("CONSTRAINT_HAS_CHILDREN", f"{key.name} has child constraints.")
    metastore.drop_key(table, key)


def key_clause(key: Key) -> str:
    clause = f"{key.kind} ({', '.join(map(backtick, key.columns))})"
    if key.parent:
        clause += f" REFERENCES {key.parent.name} ({', '.join(map(backtick, key.parent_columns))})"
    return clause


def _fields(spark: Spark, table: Table, columns: Sequence[str]) -> list[StructField]:
    """Unlike every other clause, a key matches columns by their exact case."""
    schema = spark.delta_metadata(table.name).schema
    for column in columns:
        if column not in schema.names:
            raise refusal("COLUMN_NOT_FOUND_IN_SCHEMA", f"{table.name} has no column {column}.")
    return [schema[column] for column in columns]


def _check_reference(spark: Spark, key: Key, parent: Table, fields: list[StructField]) -> None:
    parent_fields = _fields(spark, parent, key.parent_columns)
    if not parent.primary_key or sorted(parent.primary_key.columns) != sorted(key.parent_columns):
        raise refusal("FOREIGN_KEY_WITHOUT_PRIMARY_KEY", f"That is no key of {parent.name}.")
    if [each.dataType for each in fields] != [each.dataType for each in parent_fields]:
        raise refusal("FOREIGN_KEY_TYPE_MISMATCH", f"The types differ from {parent.name}'s.")
