// The package as its users get it: from the tarball, and from a git URL, each into an empty folder.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT, workspace } from "../support/cli.mjs";

/** As in a user's shell: without what `npm run` adds. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|command|config_local)|INIT_CWD)/.test(name),
  ),
);

function run(cwd, program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

const tool = (name) => join(ROOT, "node_modules/.bin", name);

const packFolder = mkdtempSync(join(tmpdir(), "delta-engine-pack-"));
after(() => rmSync(packFolder, { recursive: true }));
const [packed] = JSON.parse(run(ROOT, "npm", "pack", "--json", "--pack-destination", packFolder));
const tarball = join(packFolder, packed.filename);

function install(t, spec) {
  const folder = workspace(t, { "package.json": { private: true, type: "module" } });
  run(folder.root, "npm", "install", "--no-audit", "--no-fund", spec);
  return folder;
}

/** Uses the command line and the library with nothing but Node on PATH. */
async function useWithNodeAlone(folder) {
  mkdirSync(folder.path("../bin"));
  symlinkSync(process.execPath, folder.path("../bin/node"));
  async function succeeds(program, args) {
    const { code, stdout, stderr } = await folder.spawn(program, args.split(" "), {
      env: { PATH: folder.path("../bin") },
    }).finished;
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  }
  const cli = (args) => succeeds(folder.path("node_modules/.bin/delta-engine"), args);
  cpSync(join(ROOT, "tests/package/consumer"), folder.root, { recursive: true });

  assert.equal((await cli("--version")).trim(), packed.version);
  assert.match(
    await cli("plan tables.ts --local catalog.json --out plan.json --html page.html"),
    /CREATE TABLE/,
  );
  assert.match(folder.read("page.html"), /^<!doctype html>/i);
  await cli("apply --plan plan.json --local catalog.json");
  await cli("plan tables.ts --local catalog.json --fail-on-changes");

  run(folder.root, tool("tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "use.ts");
  assert.equal(await succeeds("node", "use.js"), "true false undefined\n");
}

test("the tarball holds the build, the action and the licences, and no sources", () => {
  const paths = packed.files.map(({ path }) => path);
  for (const path of [
    "LICENSE",
    "dist/THIRD-PARTY-NOTICES.txt",
    "dist/core.wasm",
    ".github/actions/plan/action.yml",
  ]) {
    assert.ok(paths.includes(path), path);
  }
  const expected = /^(dist\/|\.github\/actions\/|(LICENSE|README\.md|package\.json)$)/;
  assert.deepEqual(
    paths.filter((path) => !expected.test(path)),
    [],
  );
});

test("publint finds nothing", () => {
  run(ROOT, tool("publint"), "run", tarball, "--strict");
});

test("are-the-types-wrong finds nothing", () => {
  const typed = ["--entrypoints", ".", "./schema", "./web"];
  run(ROOT, tool("attw"), tarball, "--profile", "esm-only", "--no-definitely-typed", ...typed);
});

test("the tarball installs and runs with Node alone", async (t) => {
  await useWithNodeAlone(install(t, tarball));
});

test("installing from a git URL builds the package", async (t) => {
  // A repository of the work tree, so that uncommitted changes are tested too.
  const repository = workspace(t);
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const path of String(listed).split("\0")) {
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), repository.path(path));
  }
  repository.commit();
  assert.ok(!repository.has("dist") && !repository.has("build"));
  await useWithNodeAlone(install(t, `git+${pathToFileURL(repository.root)}`));
});
