export { type Column, type ColumnOptions, column, type IdentityOptions } from "./column.js";
export { catalog, materializedView, schema, sqlFunction, view, volume } from "./objects.js";
export { type DeltaTable, deltaTable, type ForeignKeyOptions, type TableOptions } from "./table.js";
export { type Field, type FieldOptions, field, type SqlType, t } from "./types.js";
