"""How a statement fails."""


class SqlError(Exception):
    """A failed statement. As on Databricks, its class is only in the message."""

    def __init__(self, message: str, sql_state: str | None = None) -> None:
        super().__init__(message)
        self.sql_state = sql_state


def refusal(error_class: str, message: str, sql_state: str = "42000") -> SqlError:
    return SqlError(f"[{error_class}] {message} SQLSTATE: {sql_state}", sql_state)


def not_found(name: object) -> SqlError:
    return refusal("TABLE_OR_VIEW_NOT_FOUND", f"The table or view {name} cannot be found.", "42P01")
