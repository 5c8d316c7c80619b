// Copies files out of a commit. Only commands that read objects are used: no filter or hook runs, and the
// work tree and the index are not touched.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { LIMITS, mebibytes } from "../../wasm/declarations/limits.js";
import { quoted } from "../../wasm/declarations/text-error.js";
import { fileError } from "../files/source-error.js";
import { formatOf, nearestFolder } from "./find-files.js";

/** What a module may import or read, beside other declarations. */
const SUPPORT_FILE = /\.(c[jt]s|[jt]sx|csv|tsv|sql|txt|toml)$/i;
const LINK = "120000";
const SUBMODULE = "160000";

export interface Entry {
  mode: string;
  object: string;
  /** From the repository's root, with forward slashes. */
  path: string;
}

const refusal = (message: string) => fileError(undefined, message);

function git(cwd: string, args: string[], input = "") {
  const { error, status, stdout, stderr } = spawnSync("git", args, {
    cwd,
    input,
    maxBuffer: LIMITS.totalBytes,
  });
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === "ENOENT") throw refusal("--base needs git, which is not on the PATH.");
  if (code === "ENOBUFS") {
    throw refusal(
      `The files at the base ref are larger than ${mebibytes(LIMITS.totalBytes)}, which is the limit.`,
    );
  }
  const [complaint] = `${stderr ?? error}`.trim().split("\n", 1);
  return { ok: status === 0, output: stdout, complaint };
}

function mustGit(cwd: string, args: string[], input?: string): Buffer {
  const { ok, output, complaint } = git(cwd, args, input);
  if (!ok)
    throw refusal(`--base needs to read the git repository of the declarations. Git says: ${complaint}`);
  return output;
}

function commitOf(ref: string, root: string): string {
  if (ref === "" || ref.startsWith("-") || /\p{Cc}/u.test(ref)) {
    throw refusal(`${quoted(ref)} is not a git ref. Name a branch, a tag or a commit.`);
  }
  const verify = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
  const { ok, output } = git(root, [...verify, `${ref}^{commit}`]);
  const commit = String(output).trim();
  if (ok && /^[0-9a-f]+$/.test(commit)) return commit;
  const shallow = String(git(root, ["rev-parse", "--is-shallow-repository"]).output).trim() === "true";
  const advice = shallow
    ? "This is a shallow clone: fetch the ref first, or clone the whole history (fetch-depth: 0 for actions/checkout)."
    : "Check its spelling, or fetch it. A branch that is only on the remote is written origin/NAME.";
  throw refusal(`The git ref ${quoted(ref)} was not found. ${advice}`);
}

/** A file's bytes at `ref`: null if it was not there, and undefined if it is in no repository that has that ref. */
export function fileAt(ref: string, path: string, folder = dirname(path)): Buffer | null | undefined {
  if (ref.startsWith("-") || !git(folder, ["cat-file", "-e", ref]).ok) return undefined;
  const below = relative(folder, path).replaceAll(sep, "/");
  const { ok, output } = git(folder, ["cat-file", "blob", `${ref}:./${below}`]);
  return ok ? output : null;
}

function entriesOf(commit: string, root: string): Entry[] {
  const listing = String(mustGit(root, ["ls-tree", "-r", "-z", "--full-tree", commit]));
  return (
    [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)]
      .map(([, mode = "", object = "", path = ""]) => ({ mode, object, path }))
      // Git would not check out a path that climbs, and neither may this copy.
      .filter(({ path }) => !/(^|[\\/])(\.\.|node_modules)([\\/]|$)/.test(path))
  );
}

const isWithin = (path: string, folder: string): boolean =>
  folder === "" || path === folder || path.startsWith(`${folder}/`);

/** What `paths` (absolute, perhaps globs) may match at `ref`. */
export function treeAt(ref: string, paths: readonly string[], allowCode: boolean) {
  const start = nearestFolder(paths[0] ?? process.cwd());
  const root = realpathSync(String(mustGit(start, ["rev-parse", "--show-toplevel"])).replace(/\r?\n$/, ""));
  const entries = entriesOf(commitOf(ref, root), root);

  function fromRoot(path: string): string {
    const existing = nearestFolder(path);
    const below = relative(root, join(realpathSync(existing), relative(existing, path)));
    if (isAbsolute(below) || below.split(sep)[0] === "..") {
      throw fileError(path, `This is outside the git repository ${root}, so it cannot be read at ${ref}.`);
    }
    return below.replaceAll(sep, "/");
  }

  const named = paths.map(fromRoot);
  const submodule = entries.find(
    ({ mode, path }) => mode === SUBMODULE && named.some((at) => isWithin(at, path)),
  );
  if (submodule)
    throw fileError(submodule.path, "This is a git submodule. Plan its declarations in a run of their own.");

  const folders = new Map(paths.map(nearestFolder).map((folder) => [folder, fromRoot(folder)]));
  const useful = entries.filter(
    ({ mode, path }) => mode === LINK || (mode !== SUBMODULE && (formatOf(path) || SUPPORT_FILE.test(path))),
  );
  const inRepository = [...new Set(folders.values())];
  const near = useful.filter(({ path }) => inRepository.some((folder) => isWithin(path, folder)));
  // An import or a link may lead anywhere in the repository.
  const reachesOut = near.some(({ mode, path }) => mode === LINK || (allowCode && formatOf(path) === "code"));

  return {
    reachesOut,
    /** By the path that each would have in the work tree. */
    files: () =>
      new Map(
        [...folders].flatMap(([folder, below]) =>
          near
            .filter(({ path }) => isWithin(path, below))
            .map((entry) => [join(folder, entry.path.slice(below.length)), entry] as const),
        ),
      ),
    /** Into a temporary folder. */
    copy(without: ReadonlySet<Entry> = new Set()) {
      const folder = realpathSync(mkdtempSync(join(tmpdir(), "delta-engine-base-")));
      const remove = () => rmSync(folder, { recursive: true, force: true });
      try {
        const own = near.filter((entry) => !without.has(entry) && formatOf(entry.path));
        write(reachesOut ? useful : own, root, folder);
      } catch (error) {
        remove();
        throw error;
      }
      return {
        folder,
        remove,
        /** Where a path of the work tree is in the copy. */
        inCopy: (path: string) => join(folder, fromRoot(path)),
        /** `REF:path`, as git writes it. */
        display: (copied: string) => `${ref}:${relative(folder, copied).replaceAll(sep, "/")}`,
      };
    },
  };
}

export type GitTree = ReturnType<typeof treeAt>;

/** The index is not asked, as it can be told to overlook a change. A checkout may have added carriage returns. */
export function holds({ object }: Entry, bytes: Buffer): boolean {
  const is = (content: Buffer) =>
    createHash(object.length === 40 ? "sha1" : "sha256")
      .update(`blob ${content.length}\0`)
      .update(content)
      .digest("hex") === object;
  const withLineFeeds = () => Buffer.from(bytes.toString("latin1").replace(/(?<!\r)\r\n/g, "\n"), "latin1");
  return is(bytes) || (!bytes.includes(0) && is(withLineFeeds()));
}

function write(entries: Entry[], root: string, folder: string): void {
  const parents = new Set(["."]);
  for (const { path } of entries)
    for (let up = dirname(path); !parents.has(up); up = dirname(up)) parents.add(up);
  for (const parent of parents) mkdirSync(join(folder, parent), { recursive: true });

  const wanted = entries.map(({ object }) => `${object}\n`).join("");
  const contents = mustGit(root, ["cat-file", "--batch"], wanted);
  const links: [target: string, path: string][] = [];
  let at = 0;
  for (const { mode, path } of entries) {
    const start = contents.indexOf("\n", at) + 1;
    const size = Number(contents.toString("latin1", at, start).split(" ")[2]);
    if (Number.isNaN(size))
      throw fileError(path, "Git does not have this file's contents at the base ref. Fetch it.");
    const content = contents.subarray(start, start + size);
    if (mode === LINK) links.push([String(content), join(folder, path)]);
    else writeFileSync(join(folder, path), content);
    at = start + size + 1;
  }

  // Links come last, so that nothing is written through one. Packages are those installed now.
  for (const parent of parents) {
    const installed = join(root, parent, "node_modules");
    if (existsSync(installed)) symlinkSync(installed, join(folder, parent, "node_modules"), "junction");
  }
  for (const [target, path] of links) symlinkSync(target, path);
}
