// The portal's server. It keeps the Databricks token, and runs only plans that it made and the owner approved.
// Put your own sign-in in front of it, and in place of the owner's key.
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createEngine, databricks, memoryCatalog } from "delta-engine";
import { Problem, requestDesk } from "./requests.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));
const declarations = JSON.parse(readFileSync(join(here, "tables.json"), "utf8"));

async function sampleEngine() {
  const sample = await createEngine(memoryCatalog());
  await sample.sync(declarations);
  return sample;
}

const engine = process.env.DATABRICKS_HOST ? await createEngine(databricks()) : await sampleEngine();
const desk = requestDesk(engine, declarations);
const ownerKey = randomUUID();

// Every path that is served is listed here, so no request can name another file.
const files = new Map([
  ["/", join(here, "public/index.html")],
  ["/owner", join(here, "public/owner.html")],
]);
for (const name of readdirSync(join(here, "public"))) files.set(`/${name}`, join(here, "public", name));
const dist = dirname(createRequire(import.meta.url).resolve("delta-engine/core.wasm"));
for (const name of readdirSync(dist).filter((file) => /\.(js|wasm)$/.test(file))) {
  files.set(`/delta-engine/${name}`, join(dist, name));
}

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

async function bodyOf(request) {
  // Another site's form cannot send this type.
  const isJson = request.headers["content-type"] === "application/json";
  if (!isJson || !(Number(request.headers["content-length"]) < 10_000))
    throw new Problem(400, "A request must be JSON, and shorter than 10 kB.");
  return json(request).catch(() => undefined);
}

async function api(request, path) {
  const route = `${request.method} ${path}`;
  if (route === "GET /api/catalog") return desk.catalog();
  if (route === "GET /api/requests") return desk.list();
  if (route === "POST /api/requests") return desk.add(await bodyOf(request));

  const [, id, action] = /^\/api\/requests\/([\w-]+)(?:\/(approve|decline))?$/.exec(path) ?? [];
  if (!id || request.method !== (action ? "POST" : "GET")) throw new Problem(404, "Not found.");
  if (request.headers["x-owner-key"] !== ownerKey)
    throw new Problem(403, "Only the owner may do this. Open the owner's link that the server printed.");
  return desk[action ?? "find"](id);
}

const server = createServer(async (request, response) => {
  const send = (status, type, body) => {
    const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
    response.writeHead(status, { "content-type": type, "content-security-policy": policy }).end(body);
  };
  const [path] = request.url.split("?");
  try {
    if (files.has(path)) send(200, TYPES[extname(files.get(path))], readFileSync(files.get(path)));
    else send(200, "application/json", JSON.stringify(await api(request, path)));
  } catch (error) {
    if (!(error instanceof Problem)) console.error(error.message);
    const { status, message } =
      error instanceof Problem
        ? error
        : new Problem(502, "The workspace gave no answer. See the server's log.");
    send(status, "application/json", JSON.stringify({ problem: message }));
  }
});

server.listen(Number(process.env.PORT ?? 8080), "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}/`;
  console.log(`Analysts: ${url}\nThe owner: ${url}owner#${ownerKey}\nCatalog: ${engine.target.kind}`);
});
