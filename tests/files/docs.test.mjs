import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { followPage } from "../support/manual.mjs";

test("docs/files.md works as written", (t) => followPage("docs/files.md", workspace(t)));
