import type {
  CatalogDeclaration,
  Declarations,
  FunctionDeclaration,
  MaterializedViewDeclaration,
  SchemaDeclaration,
  Short,
  ViewDeclaration,
  VolumeDeclaration,
} from "../../boundary/documents.js";
import { lower, type Options } from "./lower.js";

// Each gives a document of one object, which a module can export and a list of tables can hold.

export function catalog(options: Options<CatalogDeclaration>): Declarations {
  return { tables: [], catalogs: [lower(options) as CatalogDeclaration] };
}

export function volume(options: Options<VolumeDeclaration>): Declarations {
  return { tables: [], volumes: [lower(options) as VolumeDeclaration] };
}

export function materializedView(options: Options<MaterializedViewDeclaration>): Declarations {
  return { tables: [], materialized_views: [lower(options) as MaterializedViewDeclaration] };
}

export function schema(options: Options<SchemaDeclaration>): Declarations {
  return { tables: [], schemas: [lower(options) as SchemaDeclaration] };
}

export function sqlFunction(options: Options<FunctionDeclaration>): Declarations {
  return { tables: [], functions: [lower(options) as FunctionDeclaration] };
}

export function view(options: Options<ViewDeclaration> | Options<Short<ViewDeclaration>>): Declarations {
  return { tables: [], views: [lower(options) as ViewDeclaration] };
}
