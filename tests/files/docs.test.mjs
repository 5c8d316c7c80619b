import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { followPage } from "../support/manual.mjs";

for (const page of ["docs/files.md", "docs/config.md"]) {
  test(`${page} works as written`, (t) => followPage(page, workspace(t)));
}
