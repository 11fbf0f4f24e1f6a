import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { here } from "./install.js";

const home = join(here, "node_modules/@fivetrandevelopers/zetasql/lib/zetasql");
const NOT_IN_BIGQUERY = /TIMESTAMP_NANOS|ARRAY_(EQUALITY|ORDERING|GREATEST_LEAST)|CAST_DIFFERENT_ARRAY|INLINE_LAMBDA/;
/** BigQuery has these, but this release of ZetaSQL leaves them out of its maximum. */
const ALSO = ["FEATURE_V_1_3_COLLATION_SUPPORT", "FEATURE_ALTER_COLUMN_SET_DATA_TYPE", "FEATURE_CREATE_TABLE_CLONE"];

const ofType = (typeKind: string) => ({ kind: "ARG_TYPE_FIXED", type: { typeKind }, options: {}, numOccurrences: 1 });
/** Newer than this release of ZetaSQL, and declared as BigQuery documents it. */
const EDIT_DISTANCE = {
  namePath: ["edit_distance"],
  group: "bigquery",
  mode: "SCALAR",
  options: {},
  signature: [{ argument: ["TYPE_STRING", "TYPE_STRING"].map(ofType), returnType: ofType("TYPE_INT64"), options: {} }],
};

export async function startZetaSql() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const binary = `remote_server${process.arch === "arm64" ? "_arm" : ""}${process.platform === "darwin" ? "" : ".so"}`;
  const server = spawn(join(home, binary), ["127.0.0.1", String(port)], { stdio: "ignore" });
  const stop = () => server.kill("SIGKILL");
  server.unref();
  process.once("exit", stop);
  return { address: `127.0.0.1:${port}`, stop };
}

export type ZetaSql = Awaited<ReturnType<typeof connectZetaSql>>;

/** Google's own analyser and reference evaluator, set to BigQuery's language. */
export async function connectZetaSql(address: string) {
  // Loaded late, since the first run has only just installed them.
  const require = createRequire(import.meta.url);
  const grpc = require("@grpc/grpc-js");
  // A resolved statement nests several messages for each subquery and call, past the default limit of 100.
  const protobuf = require("protobufjs");
  protobuf.util.recursionLimit = 1000;
  protobuf.Reader.recursionLimit = 1000;
  const protos = require("@grpc/proto-loader").loadSync("local_service.proto", {
    includeDirs: [join(home, "protos")],
    enums: String,
    longs: String,
  });
  const { ZetaSqlLocalService } = grpc.loadPackageDefinition(protos).zetasql.local_service;
  const client = new ZetaSqlLocalService(address, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_receive_message_length": -1,
  });
  await promisify(client.waitForReady.bind(client))(Date.now() + 60_000);
  const call = (method: string, request: object): Promise<any> =>
    promisify(client[method].bind(client))(request).catch((error) => {
      throw new Error(error.details);
    });

  const { enabledLanguageFeatures } = await call("getLanguageOptions", { maximumFeatures: true });
  const languageOptions = {
    enabledLanguageFeatures: [...enabledLanguageFeatures, ...ALSO].filter((feature) => !NOT_IN_BIGQUERY.test(feature)),
    productMode: "PRODUCT_EXTERNAL",
    reservedKeywords: ["QUALIFY"],
  };
  const options = { languageOptions, defaultTimezone: "UTC", errorMessageMode: "ERROR_MESSAGE_MULTI_LINE_WITH_CARET" };
  const withFunctions = (catalog: object) => ({ ...catalog, builtinFunctionOptions: { languageOptions } });

  return {
    /** Analyses the statement of a script that starts at `bytePosition`. */
    analyse: (input: string, bytePosition: number, catalog: object) =>
      call("analyze", {
        options,
        simpleCatalog: withFunctions({ ...catalog, customFunction: [EDIT_DISTANCE] }),
        parseResumeLocation: { input, bytePosition, allowResume: true },
      }),
    /** The first row of a query that reads no table, as text by column name. */
    async evaluate(sql: string): Promise<Record<string, string | null>> {
      const { content, prepared } = await call("evaluateQuery", { sql, options, simpleCatalog: withFunctions({}) });
      const values = content.tableData.row[0].cell.map((cell) => Object.values(cell).map(String)[0] ?? null);
      return Object.fromEntries(prepared.columns.map((column, i) => [column.name, values[i]]));
    },
    close: () => client.close(),
  };
}
