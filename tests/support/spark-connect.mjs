// Spark Connect's ExecutePlan and its neighbours, for tests. It shares nothing with the product's client.
import { randomUUID } from "node:crypto";
import { Client, credentials } from "@grpc/grpc-js";
import { Type, tableFromIPC } from "@uwdata/flechette";
import protobuf from "protobufjs";

const { root } = protobuf.parse(`syntax = "proto3";
  message User { string id = 1; }
  message Sql { string query = 1; }
  message Relation { Sql sql = 10; }
  message Plan { Relation root = 1; }
  message Batch { bytes data = 2; }
  message Version { string version = 1; }
  message Empty {}
  message ExecutePlan { string session = 1; User user = 2; Plan plan = 3; string operation = 6; }
  message ExecutePlanAnswer { Batch batch = 2; string id = 13; Empty complete = 14; }
  message ReattachExecute { string session = 1; string operation = 3; string after = 5; }
  message ReattachExecuteAnswer { Batch batch = 2; string id = 13; Empty complete = 14; }
  message ReleaseExecute { string session = 1; string operation = 3; }
  message ReleaseExecuteAnswer {}
  message AnalyzePlan { string session = 1; User user = 2; }
  message AnalyzePlanAnswer { Version version = 8; }
  message Interrupt { string session = 1; int32 by = 4; string operation = 6; }
  message InterruptAnswer {}
  message ErrorInfo { string reason = 1; map<string, string> metadata = 3; }
  message Any { string type = 1; ErrorInfo value = 2; }
  message Status { repeated Any details = 3; }`);

export const encode = (name, message) => Buffer.from(root.lookupType(name).encode(message).finish());

/** A method as gRPC's clients and servers describe it. */
export const method = (name) => ({
  path: `/spark.connect.SparkConnectService/${name}`,
  requestStream: false,
  responseStream: true,
  requestSerialize: (message) => encode(name, message),
  requestDeserialize: (bytes) => root.lookupType(name).decode(bytes),
  responseSerialize: (message) => encode(`${name}Answer`, message),
  responseDeserialize: (bytes) => root.lookupType(`${name}Answer`).decode(bytes),
});

function asText(value, { typeId }) {
  if (value === null) return null;
  if (typeId === Type.Date) return new Date(value).toISOString().slice(0, 10);
  const plain = (_, part) =>
    typeof part === "bigint" ? Number(part) : ArrayBuffer.isView(part) ? [...part] : part;
  return typeof value === "object" ? JSON.stringify(value, plain) : String(value);
}

/** Gives a function that runs a statement on `sc://host:port`, for its rows as lists of text. */
export function sparkClient(url, session = randomUUID()) {
  const client = new Client(new URL(url).host, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  const { path, requestSerialize, responseDeserialize } = method("ExecutePlan");
  return async (query) => {
    const request = { session, user: { id: "tests" }, plan: { root: { sql: { query } } } };
    const rows = [];
    try {
      for await (const { batch } of client.makeServerStreamRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
      )) {
        if (!batch) continue;
        const table = tableFromIPC(new Uint8Array(batch.data), { useBigInt: true, useDecimalInt: true });
        for (let row = 0; row < table.numRows; row++)
          rows.push(table.children.map((cells) => asText(cells.at(row), cells.type)));
      }
    } catch (error) {
      throw new Error(error.details ?? error.message, { cause: query });
    }
    return rows;
  };
}
