// The team's folder. Commits go straight into git's object store, as a process for each would cost more than the rest.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";
import { parse, stringify } from "yaml";
import { documentOf, KINDS, plain } from "../team/files.mjs";
import { NEW_TARGET, TARGETS } from "./site.mjs";

export class Checkout {
  root = realpathSync(mkdtempSync(join(tmpdir(), "delta-engine-team-")));
  #site;
  #file;

  /** `format` is `yaml` or `json`. */
  constructor(site, format) {
    this.#site = site;
    this.#file = `estate.${format}`;
    this.write(".git/HEAD", "ref: refs/heads/main\n");
    for (const folder of ["objects", "refs"]) mkdirSync(join(this.root, ".git", folder));
  }

  write(name, content) {
    mkdirSync(dirname(join(this.root, name)), { recursive: true });
    writeFileSync(join(this.root, name), content);
  }

  read(name) {
    return readFileSync(join(this.root, name), "utf8");
  }

  remove(name = ".") {
    rmSync(join(this.root, name), { recursive: true, force: true });
  }

  /** In the order of their names, as git wants a tree. */
  #texts(files) {
    const targetOf = (name) => {
      const variables = this.#site.variables(name);
      return [name, { variables, catalogs: [variables.catalog], overrides: files.overrides[name] }];
    };
    const config = {
      declarations: this.#file,
      defaults: { catalog: "${catalog}" },
      templates: files.templates,
      targets: Object.fromEntries([...TARGETS, NEW_TARGET].map(targetOf)),
    };
    const write = this.#file.endsWith("json") ? JSON.stringify : stringify;
    return {
      "delta-engine.yaml": JSON.stringify(plain(config)),
      [this.#file]: write(plain(documentOf(files)), null, 2),
    };
  }

  switchTo(files) {
    for (const [name, text] of Object.entries(this.#texts(files))) this.write(name, text);
  }

  /** The declarations as a command has left them. */
  declarations() {
    return parse(this.read(this.#file));
  }

  /** The same declarations, each in a file of its own. */
  #parts(files) {
    const parts = KINDS.flatMap((kind) =>
      files[kind].map((object) => [
        `${kind}-${object.$id}.json`.replace(/[^\w.]/g, "-"),
        JSON.stringify(plain({ [kind === "retired" ? object.$list : kind]: [object] })),
      ]),
    );
    return Object.fromEntries(parts.sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  /** Into the folder `parts`, which the config does not name. */
  split(files) {
    this.remove("parts");
    for (const [name, text] of Object.entries(this.#parts(files))) this.write(`parts/${name}`, text);
  }

  #tree(texts) {
    const entries = Object.entries(texts).flatMap(([name, text]) => [
      Buffer.from(`${typeof text === "string" ? 100644 : 40000} ${name}\0`),
      Buffer.from(typeof text === "string" ? this.#store("blob", text) : this.#tree(text), "hex"),
    ]);
    return this.#store("tree", Buffer.concat(entries));
  }

  /** Gives the hash of a commit that holds these files, both whole and in parts. */
  commit(files) {
    const who = "team <team@example.com> 0 +0000";
    const tree = this.#tree({ ...this.#texts(files), parts: this.#parts(files) });
    return this.#store("commit", `tree ${tree}\nauthor ${who}\ncommitter ${who}\n\nRelease\n`);
  }

  #store(type, content) {
    const object = Buffer.concat([
      Buffer.from(`${type} ${Buffer.byteLength(content)}\0`),
      Buffer.from(content),
    ]);
    const hash = createHash("sha1").update(object).digest("hex");
    this.write(`.git/objects/${hash.slice(0, 2)}/${hash.slice(2)}`, deflateSync(object));
    return hash;
  }
}
