// A loopback Statement Execution API over a small stateful catalog. It shares no logic with the product.
//
//   const warehouse = await startWarehouse({ schemas: ["dev.silver"] });
//   warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT)");
//   warehouse.inject({ match: /^ALTER/, http: 502, runs: true });
//   databricks(warehouse.options), or the CLI with warehouse.env; then warehouse.ddl
//   await warehouse.close();
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Catalog } from "./warehouse/catalog.mjs";
import { listTables } from "./warehouse/listing.mjs";
import { listPolicies } from "./warehouse/policies.mjs";
import { SqlError } from "./warehouse/tokens.mjs";

const isRead = (sql) => /^(SELECT|DESCRIBE|SHOW)\b/.test(sql);

const ROUTES = {
  submit: /^POST \/api\/2\.0\/sql\/statements\/?$/,
  poll: /^GET \/api\/2\.0\/sql\/statements\/(\d+)$/,
  chunk: /^GET \/api\/2\.0\/sql\/statements\/(\d+)\/result\/chunks\/(\d+)$/,
  cancel: /^POST \/api\/2\.0\/sql\/statements\/(\d+)\/cancel$/,
  warehouse: /^GET \/api\/2\.0\/sql\/warehouses\/([^/]+)$/,
  table: /^GET \/api\/2\.1\/unity-catalog\/tables\/([^/]+)$/,
  listing: /^GET \/api\/2\.1\/unity-catalog\/tables$/,
  schema: /^GET \/api\/2\.1\/unity-catalog\/(?:schemas|catalogs)\/([^/]+)$/,
  policies: /^GET \/api\/2\.1\/unity-catalog\/policies\/(\w+)\/([^/]+)$/,
  function: /^GET \/api\/2\.1\/unity-catalog\/functions\/([^/]+)$/,
  other: /^/,
};

/** `latency` is the milliseconds that a statement holds one of the `slots`. */
export async function startWarehouse({ schemas = ["dev.silver"], ...settings } = {}) {
  const warehouse = new Warehouse(schemas, settings);
  await once(warehouse.server.listen(0, "127.0.0.1"), "listening");
  return warehouse;
}

class Warehouse {
  latency = 0;
  /** Whether a statement that asks for no wait has ended by its first answer, which spares the pause before a poll. */
  instant = false;
  slots = 10;
  chunkRows = 1000;
  /** A catalog for the table listing to show, in place of the real one. */
  stale;
  token = "dapi-test-token";
  warehouseId = "abc123";
  state = "RUNNING";
  /** Decides on a bearer token. */
  accepts = (token) => token === this.token;
  /** Answers other paths, such as sign-in, with `[status, body, headers]`. */
  other = () => [404, { error_code: "ENDPOINT_NOT_FOUND", message: "No such API." }];
  /** If set, answers all of Unity Catalog's REST API in the same way. */
  rest;

  /** Every request: `{ kind, method, url, headers, body, sql, at }`. */
  requests = [];
  /** The SQL of every accepted statement, and of the DDL that took effect. */
  statements = [];
  ddl = [];
  /** The most statements that were unfinished at once. */
  peak = 0;

  #faults = [];
  #jobs = [];
  #queue = [];
  #running = 0;
  #timers = new Set();

  constructor(schemas, settings) {
    Object.assign(this, settings);
    this.catalog = new Catalog(schemas);
    this.server = createServer(async (request, response) => {
      const body = await text(request).catch(() => undefined);
      const reply = body === undefined ? undefined : await this.#handle(request, body);
      if (!reply) return void request.socket.destroy();
      const [status, answer, headers] = reply;
      const type = typeof answer === "string" ? "text/html" : "application/json";
      response.writeHead(status, { "content-type": type, ...headers });
      response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
    });
  }

  get host() {
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  get options() {
    return { host: this.host, token: this.token, warehouseId: this.warehouseId };
  }

  get env() {
    return {
      DATABRICKS_HOST: this.host,
      DATABRICKS_TOKEN: this.token,
      DATABRICKS_SQL_WAREHOUSE_ID: this.warehouseId,
    };
  }

  get unfinished() {
    return this.#running + this.#queue.length;
  }

  /** Runs statements behind the client's back, as someone from whom nothing is hidden. They are not logged. */
  sql(...statements) {
    for (const statement of statements) this.catalog.run(statement, true);
  }

  /**
   * Adds a fault. Which requests: `on` (a key of ROUTES, default `submit`), `match` (on the SQL), `skip`,
   * `times` (default 1). What happens:
   * - `before()`: called, and awaited, first.
   * - `http` (with `body`, `headers`), `drop` (the connection) or `hang` (with `onHang()`), in place of the answer.
   *   With `runs`, the request takes effect all the same.
   * - `fail` (a message; with `errorCode`): the statement ends FAILED.
   * - `pending`: its latency; `Infinity` waits for a cancel, which `outrunsCancel` turns into a success.
   * - `rewrite(answer)`: changes the statement's answers.
   */
  inject(fault) {
    this.#faults.push({ on: "submit", skip: 0, times: 1, ...fault });
  }

  /** Answers as `fetch` would, without the cost of a socket. */
  async fetch(url, { method = "GET", headers, body }) {
    const [status, answer] = await this.#handle({ method, url: url.slice(this.host.length), headers }, body);
    return Response.json(answer, { status });
  }

  /** Forgets the faults and the logs, and keeps the tables. */
  reset() {
    this.#faults = [];
    Object.assign(this, { requests: [], statements: [], ddl: [], peak: 0 });
  }

  async close() {
    for (const timer of this.#timers) clearTimeout(timer);
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }

  async #handle({ method, url, headers }, body) {
    const line = `${method} ${url.split("?")[0]}`;
    const kind = Object.keys(ROUTES).find((name) => ROUTES[name].test(line));
    const [, id, chunk] = ROUTES[kind].exec(line);
    const sql = kind === "submit" ? JSON.parse(body).statement : this.#jobs[id]?.sql;
    const request = { kind, method, url, headers, body, sql, at: Date.now() };
    this.requests.push(request);

    const applies = (f) => f.on === kind && f.times > 0 && (!f.match || f.match.test(sql)) && f.skip-- <= 0;
    const fault = this.#faults.find(applies) ?? {};
    fault.times--;
    await fault.before?.(request);
    if (!(fault.http || fault.drop || fault.hang)) return this.#answer(request, id, chunk, fault);
    if (fault.runs) {
      await this.#answer(request, id, chunk, fault);
      await this.#jobs.at(-1).finished;
    }
    if (fault.hang) await new Promise(() => fault.onHang?.());
    const error_code = { 429: "REQUEST_LIMIT_EXCEEDED", 503: "TEMPORARILY_UNAVAILABLE" }[fault.http];
    return (
      fault.http && [fault.http, fault.body ?? { error_code, message: "Injected fault." }, fault.headers]
    );
  }

  async #answer(request, id, chunk, fault) {
    const { kind, headers } = request;
    if (kind === "other") return this.other(request);
    if (!this.accepts(headers.authorization?.replace("Bearer ", ""))) {
      return [401, { error_code: "UNAUTHENTICATED", message: "Invalid access token." }];
    }
    if (this.rest && request.url.startsWith("/api/2.1/")) return this.rest(request);
    if (kind === "table") return this.catalog.tableInfo(decodeURIComponent(id));
    if (kind === "listing") {
      await new Promise((resolve) => setTimeout(resolve, this.latency));
      return listTables(this.stale ?? this.catalog, new URL(request.url, this.host).searchParams);
    }
    if (kind === "policies")
      return listPolicies(
        this.catalog,
        id,
        decodeURIComponent(chunk),
        new URL(request.url, this.host).searchParams,
      );
    if (kind === "function") return this.catalog.functionInfo(decodeURIComponent(id));
    if (kind === "schema") return this.catalog.schemaInfo(decodeURIComponent(id));
    const submitted = kind === "submit" ? JSON.parse(request.body) : undefined;
    if ((submitted || kind === "warehouse") && (submitted?.warehouse_id ?? id) !== this.warehouseId) {
      return [404, { error_code: "NOT_FOUND", message: "The warehouse was not found." }];
    }
    if (kind === "warehouse") return [200, { id, name: "Test warehouse", state: this.state }];
    if (submitted) return this.#submit(submitted, fault);
    const job = this.#jobs[id];
    if (!job) return [404, { error_code: "NOT_FOUND", message: "The statement was not found." }];
    if (kind === "cancel") this.#finish(job, !job.fault.outrunsCancel);
    return [
      200,
      { cancel: () => ({}), poll: () => this.#status(job), chunk: () => this.#chunk(job, +chunk) }[kind](),
    ];
  }

  async #submit({ statement: sql, wait_timeout = "10s" }, fault) {
    const wait = Number.parseInt(wait_timeout, 10);
    if (wait !== 0 && !(wait >= 5 && wait <= 50)) return [400, { message: "Invalid wait_timeout." }];
    const job = { id: String(this.#jobs.length), sql, fault, status: { state: "PENDING" } };
    job.finished = new Promise((resolve) => {
      job.resolve = resolve;
    });
    this.#jobs.push(job);
    this.statements.push(sql);
    this.#queue.push(job);
    this.peak = Math.max(this.peak, this.unfinished);
    this.#startJobs();
    // A held statement answers at once, as if the wait had run out.
    if ((wait > 0 || this.instant) && fault.pending === undefined) await job.finished;
    return [200, this.#status(job)];
  }

  #startJobs() {
    while (this.#running < this.slots && this.#queue.length > 0) {
      const job = this.#queue.shift();
      this.#running++;
      const latency = job.fault.pending ?? this.latency;
      if (latency !== Infinity) this.#timers.add(setTimeout(() => this.#finish(job, false), latency));
    }
  }

  #finish(job, cancelled) {
    if (job.status.state !== "PENDING") return;
    job.status = cancelled ? { state: "CANCELED" } : this.#run(job);
    if (this.#queue.includes(job)) this.#queue.splice(this.#queue.indexOf(job), 1);
    else this.#running--;
    job.resolve();
    this.#startJobs();
  }

  #run(job) {
    const failed = (message) => ({
      state: "FAILED",
      error: { error_code: job.fault.errorCode ?? "BAD_REQUEST", message },
    });
    if (job.fault.fail && !job.fault.runs) return failed(job.fault.fail);
    try {
      job.result = this.catalog.run(job.sql);
    } catch (error) {
      if (error instanceof SqlError) return failed(error.message);
      throw error;
    }
    if (!isRead(job.sql)) this.ddl.push(job.sql);
    return job.fault.fail ? failed(job.fault.fail) : { state: "SUCCEEDED" };
  }

  #status(job) {
    const answer = { statement_id: job.id, status: { ...job.status } };
    if (job.result && job.status.state === "SUCCEEDED") {
      const { columns, rows } = job.result;
      answer.manifest = {
        format: "JSON_ARRAY",
        schema: {
          column_count: columns.length,
          columns: columns.map((name, position) => ({ name, position })),
        },
        total_row_count: rows.length,
        total_chunk_count: Math.ceil(rows.length / this.chunkRows),
        truncated: false,
      };
      answer.result = rows.length > 0 ? this.#chunk(job, 0) : {};
    }
    if (job.status.state !== "PENDING") job.fault.rewrite?.(answer);
    return answer;
  }

  #chunk(job, index) {
    const from = index * this.chunkRows;
    const rows = job.result.rows.slice(from, from + this.chunkRows);
    const chunk = { chunk_index: index, row_offset: from, row_count: rows.length, data_array: rows };
    if (from + rows.length >= job.result.rows.length) return chunk;
    const link = `/api/2.0/sql/statements/${job.id}/result/chunks/${index + 1}`;
    return { ...chunk, next_chunk_index: index + 1, next_chunk_internal_link: link };
  }
}
