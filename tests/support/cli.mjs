// Runs the built command line as a user would, in a folder of its own.
//
//   const folder = workspace(t, { "tables/orders.yaml": "…" });
//   const { code, stdout, stderr } = await folder.run("plan tables --local catalog.json");
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.js");

export const shellQuote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** A folder that is removed when the test ends. A file's content is text, bytes, or a value to write as JSON. */
export function workspace(t, files = {}) {
  const folder = new Workspace();
  t.after(() => folder.remove());
  return folder.write(files);
}

class Workspace {
  #base = realpathSync(mkdtempSync(join(tmpdir(), "delta-engine-")));
  #children = [];
  root = join(this.#base, "project");

  /** Built from nothing, so that no test can meet the developer's credentials, proxy or git settings. */
  env = {
    PATH: process.env.PATH,
    HOME: this.#base,
    TERM: "xterm",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "test",
    GIT_COMMITTER_EMAIL: "test@example.com",
  };

  constructor() {
    mkdirSync(this.root);
  }

  path(name) {
    return join(this.root, name);
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      const plain = typeof content === "string" || content instanceof Uint8Array;
      writeFileSync(this.path(name), plain ? content : JSON.stringify(content, null, 2));
    }
    return this;
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  json(name) {
    return JSON.parse(this.read(name));
  }

  has(name) {
    return existsSync(this.path(name));
  }

  git(...args) {
    return execFileSync("git", args, {
      cwd: this.root,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  /** Commits everything, making a repository on `main` first if there is none. Gives the commit's hash. */
  commit() {
    if (!this.has(".git")) this.git("init", "--initial-branch=main");
    this.git("add", "--all");
    this.git("commit", "--message=Change");
    return this.git("rev-parse", "HEAD");
  }

  /** `args` is a list, or a string to split at spaces. Resolves to `{ code, stdout, stderr }`. */
  run(args, options) {
    return this.start(args, options).finished;
  }

  start(args, options) {
    return this.spawn(process.execPath, [CLI, ...(Array.isArray(args) ? args : args.split(" "))], options);
  }

  /** Runs a bash script in which `delta-engine` and `npx delta-engine` are the built command line. */
  shell(script, options) {
    const prelude = `
      delta-engine() { ${shellQuote(process.execPath)} ${shellQuote(CLI)} "$@"; }
      npx() { [ "$1" = delta-engine ] && "$@"; }
      set -o pipefail`;
    return this.spawn("bash", ["-c", `${prelude}\n${script}`], options).finished;
  }

  /** Gives `{ child, finished, sees }`. `sees(pattern)` waits until stdout or stderr has matched. */
  spawn(command, args, { env, cwd = "." } = {}) {
    const child = spawn(command, args, { cwd: this.path(cwd), env: { ...this.env, ...env } });
    this.#children.push(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
        child.emit("output");
      });
    }
    const finished = once(child, "close").then(([code]) => ({ code, ...output }));
    async function sees(pattern) {
      while (!pattern.test(output.stdout) && !pattern.test(output.stderr)) {
        const ended = await Promise.race([once(child, "output").then(() => false), finished]);
        if (ended) throw new Error(`It ended without printing ${pattern}:\n${output.stdout}${output.stderr}`);
      }
    }
    return { child, finished, sees };
  }

  remove() {
    for (const child of this.#children) child.kill("SIGKILL");
    rmSync(this.#base, { recursive: true, force: true, maxRetries: 3 });
  }
}
