// declarations.schema.json: the declarations' types, as leniently as a file may hold them.
import { describe } from "./descriptions.mjs";

const TEXT = ["string", "number", "boolean"];

/**
 * The core reads a number or a boolean as its spelling, and `null` as no text. Catalogs and schemas have defaults.
 * @param {string} _key
 * @param {any} node
 */
function lenient(_key, node) {
  if (node?.additionalProperties === false) {
    node.required = node.required?.filter((/** @type {string} */ key) => !/^(catalog|schema)$/.test(key));
    for (const key of ["comment", "backfill", "convert"])
      if (node.properties[key]) node.properties[key].type = [...TEXT, "null"];
  }
  const types = [node?.type].flat();
  const isText = types.includes("string") && types.every((type) => type === "string" || type === "null");
  return isText && !node.enum && !node.const ? { ...node, type: [...new Set([...TEXT, ...types])] } : node;
}

/**
 * Unlike `anyOf`, this lets an editor report the faults of one shape only.
 * @type {(test: object, yes: object, no: object) => object}
 */
// biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema
const choose = (test, yes, no) => ({ if: test, then: yes, else: no });

/** @param {RegExp} setAside the keys that a file may hold for itself */
export function declarationsSchema(setAside) {
  const described = describe("core/documents/declarations.ts", "Declarations");
  const { $schema, properties: lists, definitions } = JSON.parse(JSON.stringify(described), lenient);
  definitions.TableDeclaration.patternProperties = { "^\\$schema$": { type: "string" } };
  definitions.TableDeclaration.properties.use.type = ["array", "string"];
  // The core says when these are needed: not by what is retired, nor by what others build.
  const isShort = { anyOf: ["retired", "scope"].map((key) => ({ required: [key] })) };
  for (const name of ["TableDeclaration", "ViewDeclaration", "FunctionDeclaration"]) {
    const { required } = definitions[name];
    const typed = name === "TableDeclaration" && {
      properties: { columns: { type: "array", items: { type: "object", required: ["type"] } } },
    };
    Object.assign(definitions[name], { required: ["name"] }, choose(isShort, {}, { required, ...typed }));
    if (typed) definitions.ColumnDeclaration.required = ["name"];
  }
  const fallback = { description: "For the objects in this file that name none.", type: TEXT };
  const place = { catalog: fallback, schema: fallback };
  const file = {
    type: ["object", "null"],
    additionalProperties: false,
    patternProperties: { [setAside.source]: { description: "Ignored: a place for anchors." } },
    properties: {
      ...lists,
      ...place,
      defaults: { type: "object", additionalProperties: false, properties: place },
    },
  };
  const isTable = { type: "object", anyOf: [{ required: ["name"] }, { required: ["columns"] }] };
  return {
    $schema,
    title: "delta-engine declarations",
    description: "Lists of objects by kind, one table alone, or a bare list of tables.",
    ...choose({ type: "array" }, lists.tables, choose(isTable, lists.tables.items, file)),
    definitions,
  };
}
