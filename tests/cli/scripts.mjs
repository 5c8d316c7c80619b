import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { parse } from "yaml";
import { workspace } from "../support/cli.mjs";

const CONFIG = { "delta-engine.yaml": "defaults: { catalog: dev, schema: silver }" };

/** Gives the outcome, and in `made` each declaration that was written, by its own name. */
export async function imported(t, scripts, { flags = "--from ddl", config = CONFIG, code = 0 } = {}) {
  const files = typeof scripts === "string" ? { "ddl/a.sql": scripts } : scripts;
  const folder = workspace(t, { ...config, ...files });
  const result = await folder.run(`import ${flags} --out tables`);
  assert.equal(result.code, code, result.stdout + result.stderr);
  const names = folder.has("tables") ? readdirSync(folder.path("tables")) : [];
  const texts = names.map((name) => folder.read(`tables/${name}`));
  const all = texts.flatMap((text) => Object.values(parse(text)).flat());
  return { ...result, folder, names, texts, made: Object.fromEntries(all.map((one) => [one.name, one])) };
}

export const inSilver = (name, more) => ({ catalog: "dev", schema: "silver", name, ...more });
