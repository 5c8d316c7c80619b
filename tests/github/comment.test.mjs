import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { BOT, startGitHub, TOKEN } from "./github-server.mjs";

const table = (name) => ({ catalog: "dev", schema: "silver", name, columns: [{ name: "id", type: "int" }] });

async function pullRequest(t, { tables = [table("orders")], event } = {}) {
  const github = await startGitHub(t);
  const folder = workspace(t, {
    "delta-engine.yaml":
      "declarations: tables.json\ntargets:\n  dev: { local: dev.json }\n  prod: { local: prod.json }\n",
  });
  const env = { ...github.env(folder, event), GITHUB_TOKEN: TOKEN };
  async function plan(declared, target = "dev") {
    const planned = await folder
      .write({ "tables.json": { tables: declared } })
      .run(`plan --target ${target} --out plan.json`);
    assert.equal(planned.code, 0, planned.stderr);
  }
  async function comment({ args = "--plan plan.json", code = 0, ...overrides } = {}) {
    const result = await folder.run(`comment ${args}`, { env: { ...env, ...overrides } });
    const output = result.stdout + result.stderr;
    assert.equal(result.code, code, output);
    assert.doesNotMatch(output, /^\s+at /m);
    assert.ok(
      ![output, summary(), JSON.stringify(github.comments)].join().includes(TOKEN),
      "the token leaked",
    );
    return output;
  }
  const summary = () => folder.read("../summary.md");
  await plan(tables);
  return { github, plan, comment, summary };
}

const isCreation = ({ method, url }) => method === "POST" && url.pathname.endsWith("/comments");

test("the first run comments and writes the summary, and the next edits that comment", async (t) => {
  const { github, plan, comment, summary } = await pullRequest(t);
  assert.match(await comment({ args: "--plan plan.json --page-url https://example.com/page" }), /^Created /);
  for (const text of [github.comments[0].body, summary()]) {
    assert.match(text, /CREATE TABLE .*orders/);
    assert.ok(text.includes("https://example.com/page"));
  }

  await plan([table("refunds")]);
  assert.match(await comment(), /^Updated /);
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /refunds/);
  assert.doesNotMatch(github.comments[0].body, /orders/);
});

test("each target, and each --key, has a comment of its own", async (t) => {
  const { github, plan, comment } = await pullRequest(t);
  await comment();
  await plan([table("refunds")], "prod");
  await comment();
  await comment();
  await comment({ args: "--plan plan.json --key a-->b" });
  assert.deepEqual(
    github.comments.map(({ body }) => /orders|refunds/.exec(body)[0]),
    ["orders", "refunds", "refunds"],
  );
  assert.match(github.comments[2].body, /^<!-- delta-engine:\w+ -->\n/);
});

test("a comment left by an earlier release is found on the third page", async (t) => {
  const { github, comment } = await pullRequest(t);
  for (let count = 0; count < 200; count++) github.add(count % 2 ? "reviewer" : null, "Looks fine");
  const own = github.add(BOT, "<!-- delta-engine:ef260e9aa3c673af -->\nAn old plan");
  await comment();
  assert.equal(github.comments.length, 201);
  assert.match(own.body, /orders/);
});

for (const login of [BOT, "tables-app[bot]", "a-person"]) {
  test(`as ${login}, comments that copy or quote the marker are left alone`, async (t) => {
    const { github, comment } = await pullRequest(t);
    github.login = login;
    await comment();
    const { body } = github.comments.pop();
    github.add("reviewer", `${body}\nWhy?`);
    github.add("other-app[bot]", `${body}\nEchoed`);
    github.add(login, `> ${body}`);
    const before = structuredClone(github.comments);

    assert.match(await comment(), /^Created /);
    assert.match(await comment(), /^Updated /);
    assert.deepEqual(github.comments.slice(0, -1), before);
  });
}

test("a plan of 1,500 tables fits in a comment", async (t) => {
  const tables = Array.from({ length: 1500 }, (_, index) => table(`a_table_with_a_long_name_${index}`));
  const { github, comment } = await pullRequest(t, { tables });
  await comment();
  assert.match(github.comments[0].body, /1,?500/);
});

test("a push that cannot be planned replaces the earlier plan", async (t) => {
  const { github, comment } = await pullRequest(t);
  await comment({ args: "--plan plan.json --key dev" });
  await comment({ args: "--plan-failed --key dev", GITHUB_SERVER_URL: github.url, GITHUB_RUN_ID: "42" });
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /could not be planned.*acme\/tables\/actions\/runs\/42/);
  assert.doesNotMatch(github.comments[0].body, /orders/);
});

test("a fork's read-only token falls back to the summary, and fails only without one", async (t) => {
  const { github, comment, summary } = await pullRequest(t);
  github.readOnly = true;
  assert.match(await comment(), /job summary and no comment.*pull-requests: write/);
  assert.match(summary(), /orders/);
  assert.match(await comment({ GITHUB_STEP_SUMMARY: "", code: 1 }), /Cannot comment/);
  assert.deepEqual(github.comments, []);
});

test("without a pull request, or without a token, only the summary is written", async (t) => {
  for (const [event, GITHUB_TOKEN] of [
    [{ issue: { number: 7 } }, TOKEN],
    [undefined, ""],
  ]) {
    const { github, comment, summary } = await pullRequest(t, { event });
    assert.match(await comment({ GITHUB_TOKEN }), /job summary and no comment/);
    assert.match(summary(), /orders/);
    assert.deepEqual(github.requests, []);
  }
});

test("a run started by a comment on the pull request comments too", async (t) => {
  const { comment } = await pullRequest(t, { event: { issue: { number: 7, pull_request: {} } } });
  assert.match(await comment(), /^Created /);
});

test("a comment deleted before its edit is made again", async (t) => {
  const { github, comment } = await pullRequest(t);
  await comment();
  github.intercept = ({ method }) => void (method === "PATCH" && github.comments.pop());
  assert.match(await comment(), /^Created /);
  assert.equal(github.comments.length, 1);
});

test("reads are retried, and a creation never is", async (t) => {
  const { github, comment } = await pullRequest(t);
  const busy = [502, "<html>Bad gateway</html>", { "retry-after": "0" }];
  let failures = 2;
  github.intercept = (request) => (failures-- > 0 || isCreation(request) ? busy : undefined);
  assert.match(await comment({ code: 1 }), /POST .*comments with HTTP 502/);
  assert.equal(github.requests.filter(isCreation).length, 1);
});

test("each fault is a clear failure that keeps the summary and the token", async (t) => {
  const { github, comment, summary } = await pullRequest(t);
  const elsewhere = await startGitHub(t);
  const faults = [
    [[401, { message: `Bad credentials ${TOKEN}` }], /HTTP 401.*Check GITHUB_TOKEN/],
    [[403, { message: "rate limit" }, { "retry-after": "0" }], /HTTP 403: "rate limit"/],
    [[307, "", { location: `${elsewhere.url}/graphql` }], /HTTP 307/],
    [[200, "<html>Sign in</html>"], /did not answer like GitHub/],
    ["drop", /Cannot reach/],
  ];
  for (const [reply, message] of faults) {
    github.intercept = () => reply;
    assert.match(await comment({ code: 1 }), message);
  }
  assert.deepEqual(elsewhere.requests, []);
  assert.match(summary(), /orders/);
});

test("a wrong setting is named before anything is sent", async (t) => {
  const { github, comment } = await pullRequest(t);
  const settings = {
    GITHUB_TOKEN: `${TOKEN}\nmore`,
    GITHUB_API_URL: github.url.replace("http", "ftp"),
    GITHUB_REPOSITORY: "tables",
    GITHUB_EVENT_PATH: "missing.json",
    GITHUB_STEP_SUMMARY: "missing/summary.md",
  };
  for (const [name, value] of Object.entries(settings)) {
    assert.match(await comment({ [name]: value, code: 1 }), new RegExp(name));
  }
  assert.deepEqual(github.requests, []);
});

test("HTTPS_PROXY is asked for a tunnel, and is not shown the token", async (t) => {
  const { github, comment } = await pullRequest(t);
  const proxy = await startGitHub(t);
  const tunnels = [];
  proxy.server.on("connect", ({ url, headers }, socket) => {
    tunnels.push([url, headers.authorization]);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const GITHUB_API_URL = github.url.replace("http", "https");
  assert.match(
    await comment({ GITHUB_API_URL, HTTPS_PROXY: proxy.url, code: 1 }),
    /Cannot reach.*HTTPS_PROXY/,
  );
  assert.deepEqual(tunnels, [[new URL(github.url).host, undefined]]);
});
