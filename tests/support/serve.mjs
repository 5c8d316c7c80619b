// Serves the stand-in on loopback, with the schema dev.silver, to try the command line against. Given a file of
// `verify --out`, it gives that file's answers, in the catalog the_catalog.
//
//   node tests/support/serve.mjs [answers.json]
import { readFileSync } from "node:fs";
import { startReplay } from "./replay.mjs";
import { startWarehouse } from "./warehouse.mjs";

const [file] = process.argv.slice(2);
const { env } = await (file ? startReplay(JSON.parse(readFileSync(file, "utf8"))) : startWarehouse());
for (const [name, value] of Object.entries(env)) console.log(`export ${name}='${value}'`);
console.error("Serving. Ctrl-C stops it and forgets its tables.");
