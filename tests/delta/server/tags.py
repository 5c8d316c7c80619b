"""SET TAGS and UNSET TAGS, with the limits that Databricks documents."""

from .errors import SqlError, refusal
from .metastore import Table
from .spark import Spark
from .tokens import Statement

MOST_TAGS = 50
MOST_COLUMN_TAGS = 1000
LONGEST_TEXT = 256


def is_governed(key: str) -> bool:
    return key.startswith(("class.", "system."))


def change_tags(spark: Spark, statement: Statement, table: Table, column: str | None) -> None:
    current = table.tags if column is None else table.column_tags.get(column, {})
    if statement.take("SET TAGS"):
        pairs = [spark.strings(pair) for pair in statement.parenthesised(lambda: _pair(statement))]
        for key, value in pairs:
            _check_text(key, value)
        tags = current | {key: value for key, value in pairs}
    else:
        statement.expect("UNSET TAGS")
        keys = spark.strings(statement.parenthesised(statement.string))
        tags = {key: value for key, value in current.items() if key not in keys}
    # So a second column in the statement is a syntax error.
    statement.expect_end()

    if len(tags) > MOST_TAGS:
        raise _invalid(f"A table or column can have at most {MOST_TAGS} tags.")
    if column is None:
        table.tags = tags
        return
    column_tags = table.column_tags | {column: tags}
    if sum(map(len, column_tags.values())) > MOST_COLUMN_TAGS:
        raise _invalid(f"A table can have at most {MOST_COLUMN_TAGS} column tags.")
    table.column_tags = column_tags


def _pair(statement: Statement) -> tuple[str, str]:
    return statement.string(), statement.string() if statement.take("=") else "''"


def _check_text(key: str, value: str) -> None:
    if not key or (set(key) & set(".,-=/:") and not is_governed(key)):
        raise _invalid(f"The tag key {key!r} is empty or has reserved characters.")
    for text in (key, value):
        if len(text) > LONGEST_TEXT or text != text.strip(" "):
            raise _invalid(f"The tag text {text!r} is too long, or has a space at an end.")


def _invalid(message: str) -> SqlError:
    return refusal("INVALID_PARAMETER_VALUE", message)
