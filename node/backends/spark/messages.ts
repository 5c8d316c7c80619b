// The few fields of Spark Connect's protocol that we use. Only their numbers and types travel, so messages of
// one shape share a definition, and some names are our own.
import protobuf from "protobufjs";

const { root } = protobuf.parse(
  `syntax = "proto3";
  message Empty {}
  message User { string id = 1; }
  message Plan {
    message Sql { string query = 1; }
    message Relation { Sql sql = 10; }
    Relation root = 1;
  }

  message ExecutePlanRequest {
    message Reattach { bool reattachable = 1; }
    message Option { Reattach reattach = 1; }
    string session = 1; User user = 2; Plan plan = 3; string client = 4; Option option = 5; string operation = 6;
  }
  message ExecutePlanResponse {
    message Batch { bytes data = 2; }
    Batch batch = 2; Empty schema = 7; string id = 13; Empty complete = 14;
  }
  message ReattachExecuteRequest {
    string session = 1; User user = 2; string operation = 3; string client = 4; string after = 5;
  }
  message ReleaseExecuteRequest {
    string session = 1; User user = 2; string operation = 3; string client = 4; Empty all = 5;
  }
  message AnalyzePlanRequest {
    message Of { Plan plan = 1; }
    string session = 1; User user = 2; string client = 3; Of schema = 4; Empty version = 10;
  }
  message AnalyzePlanResponse {
    message Schema { Type type = 1; }
    message Version { string text = 1; }
    Schema schema = 2; Version version = 8;
  }
  message InterruptRequest {
    string session = 1; User user = 2; string client = 3; int32 by = 4; string operation = 6;
  }

  message Status {
    message Detail { string type_url = 1; bytes value = 2; }
    repeated Detail details = 3;
  }
  message ErrorInfo { string reason = 1; map<string, string> metadata = 3; }

  message Type {
    message Sized { int32 size = 1; }
    message Text { string collation = 2; }
    message Decimal { int32 scale = 1; int32 precision = 2; }
    message Interval { int32 start_field = 1; int32 end_field = 2; }
    message Field { string name = 1; Type data_type = 2; bool nullable = 3; string metadata = 4; }
    message Struct { repeated Field fields = 1; }
    message Array { Type element_type = 1; }
    message Map { Type key_type = 1; Type value_type = 2; }
    Empty void = 1; Empty binary = 2; Empty boolean = 3; Empty byte = 4; Empty short = 5; Empty integer = 6;
    Empty long = 7; Empty float = 8; Empty double = 9; Decimal decimal = 10; Text string = 11; Sized char = 12;
    Sized varchar = 13; Empty date = 14; Empty timestamp = 15; Empty timestamp_ntz = 16; Empty interval = 17;
    Interval year_month_interval = 18; Interval day_time_interval = 19; Array array = 20; Struct struct = 21;
    Map map = 22; Empty variant = 25; Sized geometry = 26; Sized geography = 27; Sized time = 28;
  }`,
  { keepCase: true },
);

export interface Messages {
  ExecutePlanResponse: { batch?: { data?: Uint8Array }; schema?: object; id?: string; complete?: object };
  AnalyzePlanResponse: { schema?: { type?: object }; version?: { text?: string } };
  Empty: object;
  Status: { details?: { type_url?: string; value?: Uint8Array }[] };
  ErrorInfo: { reason?: string; metadata?: Record<string, string> };
}

/** What each method answers with. */
export const RESPONSES = {
  ExecutePlan: "ExecutePlanResponse",
  ReattachExecute: "ExecutePlanResponse",
  ReleaseExecute: "Empty",
  AnalyzePlan: "AnalyzePlanResponse",
  Interrupt: "Empty",
} as const;
export type Method = keyof typeof RESPONSES;
export type Response<Name extends Method> = Messages[(typeof RESPONSES)[Name]];

export const INTERRUPT_BY_OPERATION = 3;

export function encode(method: Method, request: object): Buffer {
  return Buffer.from(root.lookupType(`${method}Request`).encode(request).finish());
}

export function decode<Name extends keyof Messages>(name: Name, bytes: Uint8Array): Messages[Name] {
  const type = root.lookupType(name);
  return type.toObject(type.decode(bytes)) as Messages[Name];
}
