"""information_schema, as real Spark views that are rewritten when the metastore has changed."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping

from .errors import not_found
from .metastore import Metastore
from .names import CATALOGS, Name
from .spark import Result, Spark
from .tokens import literal

Row = tuple[str | int | None, ...]

TABLE = "table_catalog table_schema table_name"
TAGGED = "catalog_name schema_name table_name"
CONSTRAINT = "constraint_catalog constraint_schema constraint_name"
NUMBERS = ("ordinal_position", "position_in_unique_constraint")


def _schemata(metastore: Metastore) -> Iterator[Row]:
    for name, comment in list(metastore.schema_comments.items()):
        yield (*name, metastore.owner, comment or None)
    yield from ((catalog, "information_schema", "System user", None) for catalog in CATALOGS)


def _tables(metastore: Metastore) -> Iterator[Row]:
    for table in metastore.all_tables():
        yield (*table.name, table.kind, table.provider and table.provider.upper(), metastore.owner)


def _routines(metastore: Metastore) -> Iterator[Row]:
    for name, each in list(metastore.functions.items()):
        yield (*name, metastore.owner, "SQL", each.returns, each.returns, each.body, each.comment)


def _parameters(metastore: Metastore) -> Iterator[Row]:
    for name, function in list(metastore.functions.items()):
        yield from ((*name, index, *each) for index, each in enumerate(function.parameters))


def _table_privileges(metastore: Metastore) -> Iterator[Row]:
    for table in metastore.all_tables():
        yield from ((*table.name, *grant, "NONE") for grant in table.grants)


def _column_masks(metastore: Metastore) -> Iterator[Row]:
    for table in metastore.all_tables():
        yield from ((*table.name, ".".join(mask.function)) for mask in list(table.masks.values()))


def _row_filters(metastore: Metastore) -> Iterator[Row]:
    for table in metastore.all_tables():
        if table.row_filter:
            yield (*table.name, ".".join(table.row_filter.function))


def _table_tags(metastore: Metastore) -> Iterator[Row]:
    for table in metastore.all_tables():
        yield from ((*table.name, *tag) for tag in table.tags.items())


def _column_tags(metastore: Metastore) -> Iterator[Row]:
    for table in metastore.all_tables():
        for column, tags in list(table.column_tags.items()):
            yield from ((*table.name, column, *tag) for tag in tags.items())


def _table_constraints(metastore: Metastore) -> Iterator[Row]:
    for table, key in metastore.all_keys():
        yield (*table.name[:2], key.name, *table.name, key.kind)


def _key_column_usage(metastore: Metastore) -> Iterator[Row]:
    for table, key in metastore.all_keys():
        unique = key.parent and key.parent.primary_key
        for index, column in enumerate(key.columns):
            position = unique.columns.index(key.parent_columns[index]) + 1 if unique else None
            yield (*table.name[:2], key.name, *table.name, column, index + 1, position)


def _referential_constraints(metastore: Metastore) -> Iterator[Row]:
    for table, key in metastore.all_keys():
        if key.parent and (unique := key.parent.primary_key):
            yield (*table.name[:2], key.name, *key.parent.name[:2], unique.name)


# The first column of each is the catalog.
VIEWS: dict[str, tuple[str, Callable[[Metastore], Iterable[Row]]]] = {
    "schemata": ("catalog_name schema_name schema_owner comment", _schemata),
    "schema_tags": ("catalog_name schema_name tag_name tag_value", lambda _: []),
    "volumes": ("volume_catalog volume_schema volume_name volume_type volume_owner comment", lambda _: []),
    "tables": (f"{TABLE} table_type data_source_format table_owner", _tables),
    "routines": (
        "routine_catalog routine_schema routine_name routine_owner routine_body"
        " data_type full_data_type routine_definition comment",
        _routines,
    ),
    "parameters": (
        "specific_catalog specific_schema specific_name ordinal_position parameter_name"
        " full_data_type parameter_default comment",
        _parameters,
    ),
    "table_privileges": (f"{TABLE} grantee privilege_type inherited_from", _table_privileges),
    "column_masks": (f"{TABLE} mask_name", _column_masks),
    "row_filters": (f"{TABLE} filter_name", _row_filters),
    "table_tags": (f"{TAGGED} tag_name tag_value", _table_tags),
    "column_tags": (f"{TAGGED} column_name tag_name tag_value", _column_tags),
    "table_constraints": (f"{CONSTRAINT} {TABLE} constraint_type", _table_constraints),
    "key_column_usage": (
        f"{CONSTRAINT} {TABLE} column_name {' '.join(NUMBERS)}",
        _key_column_usage,
    ),
    "referential_constraints": (
        f"{CONSTRAINT} unique_constraint_catalog unique_constraint_schema unique_constraint_name",
        _referential_constraints,
    ),
}


class InformationSchema:
    def __init__(self, spark: Spark, metastore: Metastore) -> None:
        self._spark = spark
        self._metastore = metastore
        self._definitions: dict[Name, str] = {}
        self._lock = threading.Lock()

    def query(self, sql: str, views: list[Name], parameters: Mapping[str, str | None]) -> Result:
        with self._lock:
            for view in views:
                self._refresh(view)
            return self._spark.run(sql, parameters)

    def _refresh(self, view: Name) -> None:
        if view.table not in VIEWS or view.catalog not in ("system", *CATALOGS):
            raise not_found(view)
        columns, read = VIEWS[view.table]
        rows = [row for row in read(self._metastore) if view.catalog in ("system", row[0])]
        definition = _select(columns.split(), rows)
        if definition == self._definitions.get(view):
            return
        if view not in self._definitions:
            self._spark.run(f"CREATE SCHEMA IF NOT EXISTS {view.in_spark.schema}")
        self._spark.run(f"CREATE OR REPLACE VIEW {view.in_spark} AS {definition}")
        self._definitions[view] = definition


def _select(columns: list[str], rows: list[Row]) -> str:
    # A row of typed nulls, filtered out again, gives an empty view its columns.
    typed = ", ".join(f"CAST(NULL AS {'INT' if each in NUMBERS else 'STRING'})" for each in columns)
    # Backwards, so that a reader that leans on the order of rows shows itself.
    values = [typed, *(", ".join(map(_value, row)) for row in reversed(rows))]
    table = f"VALUES ({'), ('.join(values)}) AS data({', '.join(columns)})"
    return f"SELECT * FROM {table} WHERE {columns[0]} IS NOT NULL"


def _value(value: str | int | None) -> str:
    if isinstance(value, str):
        return literal(value).replace("${", "$\\{")
    return "NULL" if value is None else str(value)
