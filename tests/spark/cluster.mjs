// A loopback Spark Connect server over the stand-in catalog, as a Databricks cluster would be.
import { promisify } from "node:util";
import { Metadata, Server, ServerCredentials, status } from "@grpc/grpc-js";
import { tableFromArrays, tableToIPC, utf8 } from "@uwdata/flechette";
import { createEngine, SyncFailedError } from "delta-engine";
import { sparkConnect } from "delta-engine/spark";
import { encode, method } from "../support/spark-connect.mjs";
import { Catalog } from "../support/warehouse/catalog.mjs";

/** A Java exception, as Spark reports one. */
export function exception(details, errorClass, reason = "org.apache.spark.sql.AnalysisException") {
  const metadata = new Metadata();
  const value = {
    reason,
    metadata: { classes: JSON.stringify([reason]), ...(errorClass && { errorClass }) },
  };
  const detail = { type: "type.googleapis.com/google.rpc.ErrorInfo", value };
  metadata.set("grpc-status-details-bin", encode("Status", { details: [detail] }));
  return { code: status.INTERNAL, details, metadata };
}

export function arrow({ columns = [], rows = [] } = {}) {
  const each = (make) => Object.fromEntries(columns.map((name, index) => [name, make(index)]));
  const table = tableFromArrays(
    each((index) => rows.map((row) => row[index])),
    { types: each(utf8) },
  );
  return tableToIPC(table, { format: "stream" });
}

class Cluster {
  catalog = new Catalog(["dev.silver"]);
  /** Every call: `{ name, sql, request, headers }`. */
  calls = [];
  #faults = [];
  #server;

  async start(security = ServerCredentials.createInsecure()) {
    const names = ["ExecutePlan", "ReattachExecute", "ReleaseExecute", "AnalyzePlan", "Interrupt"];
    const each = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));
    this.#server = new Server();
    this.#server.addService(
      each(method),
      each((name) => (call) => this.#handle(name, call)),
    );
    this.port = await promisify(this.#server.bindAsync).call(
      this.#server,
      `127.0.0.1:${this.port ?? 0}`,
      security,
    );
    this.url = `sc://127.0.0.1:${this.port}/;x-databricks-cluster-id=c1`;
  }

  stop() {
    this.#server.forceShutdown();
  }

  /** `act({ run, answer, fail, end, write })` takes over the next `times` calls whose SQL, or else method, matches. */
  inject(match, act, times = 1) {
    this.#faults.push({ match, act, times });
  }

  sent(match) {
    return this.calls.filter(({ sql, name }) => match.test(sql ?? name));
  }

  #handle(name, call) {
    const sql = call.request.plan?.root.sql.query;
    this.calls.push({ name, sql, request: call.request, headers: call.metadata.getMap() });
    const run = () => this.catalog.run(sql);
    const fail = (error) => call.emit("error", error);
    const end = (message) => {
      if (message) call.write(message);
      call.end();
    };
    const answer = () => {
      if (name === "ReattachExecute") return fail(exception("Gone.", "INVALID_HANDLE.OPERATION_NOT_FOUND"));
      try {
        if (sql) call.write({ batch: { data: arrow(run()) }, id: "rows" });
        end(sql ? { complete: {}, id: "end" } : { version: { version: "4.0.0" } });
      } catch (error) {
        fail(exception(error.message, /^\[(.*?)\]/.exec(error.message)[1]));
      }
    };
    const fault = this.#faults.find(({ match, times }) => times > 0 && match.test(sql ?? name));
    if (!fault) return answer();
    fault.times--;
    fault.act({ run, answer, fail, end, write: (message) => call.write(message) });
  }
}

/** A cluster that holds `dev.silver.orders (id)`, and an engine on it. */
export async function setUp(t, { parameters = "", security, ...options } = {}) {
  const cluster = new Cluster();
  await cluster.start(security);
  t.after(() => cluster.stop());
  cluster.catalog.run("CREATE TABLE dev.silver.orders (id BIGINT)");
  const engine = await createEngine(sparkConnect({ url: cluster.url + parameters, ...options }));
  const apply = (tables, more) =>
    engine.sync({ tables }, more).catch((error) => {
      if (error instanceof SyncFailedError) return error.report;
      throw error;
    });
  return { cluster, engine, apply };
}
