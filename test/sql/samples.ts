const STAMP = "2024-03-04T05:06:07.123456Z";
const TIME_KINDS = ["datetime", "instant", "date"];
const OTHER_KINDS = ["text", "integer", "decimal", "float", "boolean", "json", "other"];

const TABLE = {
  name: "nexus_example",
  columns: { id: "text", epoch: "integer", amount: { native: "NUMERIC" } },
  partitionBy: "epoch",
  clusterBy: ["id"],
  probedBy: ["id"],
};

const plain = (name: string) => ({ name, quoted: false });

/** For each function of a dialect, the calls that show what it does. Constants need no entry. */
export const SAMPLE_ARGUMENTS = {
  exactName: [['Odd "name` here']],
  ownName: [["plan"]],
  ownTable: [["nexus_runs"]],
  scratchTable: [["nexus_tmp_1"]],
  userTable: [[[plain("events")]], [[plain("raw"), { name: "Web Events", quoted: true }]]],

  text: [["O'Brien \\ two\nlines"]],
  timestamp: [[STAMP], ...TIME_KINDS.map((kind) => [STAMP, kind])],
  epochMicros: [["x"]],
  fromMicros: [["x"]],
  toTimestamp: TIME_KINDS.map((kind) => ["x", kind]),
  tryTimestamp: ["utc", "any"].map((zone) => ["x", zone]),
  toText: ["timestamp", ...TIME_KINDS, ...OTHER_KINDS].map((kind) => ["x", kind]),

  trim: [["x"]],
  compose: [["x"]],
  matches: [["x", "a|b"]],
  rewrite: [["x", ["<(.*)>", "\\1"]]],
  replaceAll: [["x", "y", "gone"]],
  position: [["x", "y"]],
  fromText: [
    ["x", "float"],
    ["x", { scale: 2 }],
  ],
  editDistance: [["x", "y"]],
  joined: [["x", "|"]],
  once: [["x", (value: string) => `${value} + ${value}`]],

  "json.parse": [["x"]],
  "json.member": [["x", "payload.headers[0]"]],
  "json.scalar": [["x", "payload.headers[0].name"]],
  "json.eachElement": [["x"]],
  "json.eachMatch": [["x", "[^,]+"]],
  jsonObject: [[Object.entries({ first: "x", second: "y" })]],

  md5: [["x"]],
  sha256: [["x"]],
  key: [["x"]],
  checksum: [[["x", "y"]]],

  createTable: [[TABLE], [{ name: "nexus_example", columns: { id: "text" } }, "SELECT 'a'"]],
  createScratch: [["nexus_tmp_1", "SELECT 1"]],
  createView: [["nexus_example", "SELECT 1"]],

  lower: [["x"]],
  qualify: [["t", "ROW_NUMBER() OVER (ORDER BY x) = 1"]],
  computed: [["SELECT 1"]],
  storable: [
    ["x", { kind: "text", type: "text" }],
    ["x", { kind: "json", type: "ARRAY" }],
  ],
  rowCount: [["nexus_runs"]],
  shards: [[[plain("analytics_1"), plain("events_2")], ["0260130", "0260131"], "x, y"]],
};
