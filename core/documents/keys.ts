// The lists that the build writes to keys.h. A reader binds a list by position, with the required keys first, so
// the order of a description's keys matters. A reader fails to compile until it binds a new key.
import type * as declared from "./declarations.js";
import type * as observed from "./snapshot.js";

type Column = declared.ColumnDeclaration;
type Table = declared.TableDeclaration;
type InSchema = "catalog" | "schema" | "name";

export interface KeyLists {
  kTableKeys: keyof Table;
  kColumnKeys: keyof Column;
  kHistoryKeys: "columns" | "renamed_from" | "dropped_columns" | "accept" | keyof declared.HistoryEntry;
  kIdentityKeys: keyof declared.Identity;
  kMaskKeys: keyof NonNullable<Column["mask"]>;
  kRowFilterKeys: keyof NonNullable<Table["row_filter"]>;
  kForeignKeyKeys: keyof declared.ForeignKeyDeclaration;
  kCatalogKeys: "name" | keyof declared.CatalogDeclaration;
  kSchemaKeys: "catalog" | "name" | keyof declared.SchemaDeclaration;
  kVolumeKeys: InSchema | keyof declared.VolumeDeclaration;
  kMaterializedViewKeys: InSchema | keyof declared.MaterializedViewDeclaration;
  kMaterializedColumnKeys: keyof NonNullable<declared.MaterializedViewDeclaration["columns"]>[number];
  kFunctionKeys: InSchema | keyof declared.FunctionDeclaration;
  kParameterKeys: keyof NonNullable<declared.FunctionDeclaration["parameters"]>[number];
  kViewKeys: InSchema | keyof declared.ViewDeclaration;
  kViewColumnKeys: keyof NonNullable<declared.ViewDeclaration["columns"]>[number];
  kObservedTableKeys: keyof observed.SnapshotTable;
  kObservedColumnKeys: keyof observed.SnapshotColumn;
  kObservedPrimaryKeyKeys: keyof NonNullable<observed.SnapshotTable["primary_key"]>;
  kObservedForeignKeyKeys: keyof observed.SnapshotForeignKey;
  kObservedObjectKeys: keyof observed.SnapshotObject;
}
