"""A Delta schema's types, as the two describing statements spell them."""

from typing import Any

from pyspark.sql import types

from .tokens import backtick_if_needed, literal

Json = dict[str, Any]


def with_lengths(field: types.StructField, written: types.DataType | None = None) -> types.DataType:
    """Delta stores CHAR and VARCHAR as strings, with the written type in a field's metadata."""
    text = field.metadata.get("__CHAR_VARCHAR_TYPE_STRING")
    return _overlay(field.dataType, types.DataType.fromDDL(text) if text else written)


def _overlay(stored: types.DataType, written: types.DataType | None) -> types.DataType:
    # Delta does not update the written type when a nested field changes, so only lengths are taken.
    if isinstance(stored, types.StructType):
        known = written.fields if isinstance(written, types.StructType) else []
        by_name = {each.name: each.dataType for each in known}
        return types.StructType(
            [
                types.StructField(
                    each.name,
                    with_lengths(each, by_name.get(each.name)),
                    each.nullable,
                    each.metadata,
                )
                for each in stored.fields
            ]
        )
    if isinstance(stored, types.ArrayType):
        element = getattr(written, "elementType", None)
        return types.ArrayType(_overlay(stored.elementType, element), stored.containsNull)
    if isinstance(stored, types.MapType):
        return types.MapType(
            _overlay(stored.keyType, getattr(written, "keyType", None)),
            _overlay(stored.valueType, getattr(written, "valueType", None)),
            stored.valueContainsNull,
        )
    has_length = isinstance(written, types.CharType | types.VarcharType)
    return written if written and has_length and isinstance(stored, types.StringType) else stored


def field_json(field: types.StructField) -> Json:
    described = {"name": field.name, "type": type_json(field.dataType), "nullable": field.nullable}
    for key, stored_as in (("comment", "comment"), ("default", "CURRENT_DEFAULT")):
        if stored_as in field.metadata:
            described[key] = field.metadata[stored_as]
    return described


def type_json(kind: types.DataType) -> Json:
    match kind:
        case types.StructType():
            return {"name": "struct", "fields": [field_json(each) for each in kind.fields]}
        case types.ArrayType():
            element = type_json(kind.elementType)
            return {"name": "array", "element_type": element, "element_nullable": kind.containsNull}
        case types.MapType():
            return {
                "name": "map",
                "key_type": type_json(kind.keyType),
                "value_type": type_json(kind.valueType),
                "value_nullable": kind.valueContainsNull,
            }
        case types.DecimalType():
            return {"name": "decimal", "precision": kind.precision, "scale": kind.scale}
        case types.CharType() | types.VarcharType():
            return {"name": kind.typeName(), "length": kind.length}
        case types.StringType():
            return {"name": "string", "collation": kind.collation}
        case types.TimestampType():
            return {"name": "timestamp_ltz"}
        case types.DayTimeIntervalType() | types.YearMonthIntervalType():
            units = kind.simpleString().split()[1:]
            return {"name": "interval", "start_unit": units[0], "end_unit": units[-1]}
    return {"name": kind.simpleString()}


def type_sql(kind: types.DataType) -> str:
    match kind:
        case types.StructType():
            fields = (
                f"{backtick_if_needed(each.name)}: {type_sql(each.dataType)}"
                f"{'' if each.nullable else ' NOT NULL'}{comment_sql(each)}"
                for each in kind.fields
            )
            return f"STRUCT<{', '.join(fields)}>"
        case types.ArrayType():
            return f"ARRAY<{type_sql(kind.elementType)}>"
        case types.MapType():
            return f"MAP<{type_sql(kind.keyType)}, {type_sql(kind.valueType)}>"
        case types.StringType():
            return f"STRING COLLATE {kind.collation}"
    return str(kind.simpleString()).upper()


def comment_sql(field: types.StructField) -> str:
    return f" COMMENT {literal(field.metadata['comment'])}" if "comment" in field.metadata else ""
