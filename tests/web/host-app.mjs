// An app that has installed the packed tarball, built by Vite and served beside plain HTML. Both use the manual's examples.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after } from "node:test";
import { build } from "vite";
import { ROOT, workspace } from "../support/cli.mjs";
import { visit } from "./browser.mjs";
import { SHOP, savedPlan, shopPlan } from "./estate.mjs";

const manual = readFileSync(join(ROOT, "docs/embedding.md"), "utf8");
const example = (file) =>
  manual
    .split("```")
    .find((block) => block.split("\n")[1]?.includes(` ${file}`))
    .replace(/^\w+\n/, "");

export const shop = await shopPlan();
export const synced = await savedPlan(SHOP, SHOP);
const page = (body) =>
  `<!doctype html><html lang="en"><title>Portal</title><main><h1>Portal</h1>${body}</main></html>`;
export const app = workspace(
  { after },
  {
    ...Object.fromEntries(
      ["Review.tsx", "delta-plan-review.d.ts", "proxied.js", "approve.js", "proxy.mjs"].map((file) => [
        file,
        example(file),
      ]),
    ),
    "index.html": page(`<div id="app"></div><script type="module" src="/main.jsx"></script>`),
    "lazy.html": page(`<div id="app"></div><script type="module" src="/lazy.jsx"></script>`),
    "lazy.jsx": `
      import { flushSync } from "react-dom";
      import { createRoot } from "react-dom/client";
      import shop from "./shop.json";
      import synced from "./synced.json";
      const root = createRoot(document.querySelector("#app"));
      window.errors = [];
      window.define = () => import("delta-engine/web").then(() => {});
      window.draw = (props) => flushSync(() => root.render(
        <delta-plan-review
          {...props}
          {...(props.plan && { plan: { shop, synced }[props.plan] })}
          wasm-url="/delta-engine/core.wasm"
          onplanerror={(event) => errors.push(event.detail.message)}
        />));`,
    "main.jsx": `
      import { createRoot } from "react-dom/client";
      import shop from "./shop.json";
      import synced from "./synced.json";
      import { portalEngine } from "./proxied.js";
      import { Review } from "./Review.tsx";
      import { approve } from "./approve.js";
      Object.assign(window, { portalEngine, approve });
      const root = createRoot(document.querySelector("#app"));
      window.swap = () => root.render(<><Review plan={{ ...shop }} /><Review plan={synced} /></>);
      swap();`,
    "shop.json": shop,
    "synced.json": synced,
    "public/plan.json": shop,
    "public/plain.html": example("plain.html"),
    "public/null.json": "null",
    "public/bare.html": page("<delta-plan-review></delta-plan-review>"),
  },
);

const packed = execFileSync("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", app.root], {
  cwd: ROOT,
  encoding: "utf8",
});
const installed = app.path("node_modules/delta-engine");
mkdirSync(installed, { recursive: true });
execFileSync("tar", [
  "-xzf",
  app.path(packed.trim().split("\n").at(-1)),
  "-C",
  installed,
  "--strip-components=1",
]);
for (const name of ["react", "react-dom", "@types"])
  symlinkSync(join(ROOT, "node_modules", name), app.path(`node_modules/${name}`));
await build({
  root: app.root,
  configFile: false,
  logLevel: "error",
  esbuild: { jsx: "automatic" },
  build: { rollupOptions: { input: [app.path("index.html"), app.path("lazy.html")] } },
});
symlinkSync(join(installed, "dist"), app.path("dist/delta-engine"));
writeFileSync(app.path("dist/half.wasm"), readFileSync(join(installed, "dist/core.wasm")).subarray(0, 1000));

const TYPES = { ".html": "text/html; charset=utf-8", ".js": "text/javascript" };
/** A test file may answer the requests to /api/databricks. */
export const routes = {};

const server = createServer((request, response) => {
  if (request.url.startsWith("/api/databricks/")) return routes.api(request, response);
  const [path, query] = request.url.split("?");
  const file = app.path(`dist${path}`);
  if (!existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, {
    "content-type": TYPES[extname(file)] ?? "application/octet-stream",
    ...(query !== "no-policy" && {
      "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
    }),
  });
  response.end(readFileSync(file));
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close().closeAllConnections());
export const open = (t, path, options) =>
  visit(t, `http://127.0.0.1:${server.address().port}${path}`, options);

/** Sets the properties before the element is defined, and logs its events in `window.events`. */
export async function mount(t, properties, options) {
  const page = await open(t, "/bare.html", options);
  await page.evaluate(async (given) => {
    window.events = [];
    for (const type of ["plancheck", "planerror", "whatif"]) {
      document.addEventListener(type, ({ detail }) => events.push({ type, ...detail }));
    }
    Object.assign(document.querySelector("delta-plan-review"), given);
    await import("/delta-engine/web.js");
  }, properties);
  return page;
}

export const lastEvent = async (page, type) =>
  (
    await page.waitForFunction((wanted) => events.findLast((event) => event.type === wanted), type)
  ).jsonValue();
export const assign = (page, properties) =>
  page
    .locator("delta-plan-review")
    .evaluate((element, given) => void Object.assign(element, given), properties);
