// A real Postgres on 127.0.0.1, in a temporary folder.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const OLDEST = 16;
const DEBIAN = "/usr/lib/postgresql";
/** Outside the checkout, since the server's user must be able to enter it. */
const INSTALLED = join(tmpdir(), `nexus-postgres-${OLDEST}`);
/** Postgres refuses to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : {};

const isNewEnough = (folder) =>
  existsSync(join(folder, "initdb")) &&
  Number(/\d+/.exec(String(spawnSync(join(folder, "postgres"), ["--version"]).stdout))?.[0]) >= OLDEST;

/** The folder of the server's programs: Debian's, one on PATH, or else conda-forge's. */
function findPrograms() {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const found = [...debian, ...String(process.env.PATH).split(delimiter), join(INSTALLED, "bin")].find(isNewEnough);
  if (found) return found;
  const args = [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    INSTALLED,
    "--channel",
    "conda-forge",
    `postgresql=${OLDEST}`,
  ];
  if (spawnSync("micromamba", args, { stdio: "inherit" }).status !== 0)
    throw new Error(`Found no Postgres ${OLDEST} or later. Install one or micromamba, or name a server with PGHOST.`);
  return join(INSTALLED, "bin");
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs a statement over a connection of its own. With no `url`, the PG* variables apply. */
export async function administer(url, text) {
  const client = new pg.Client({ connectionString: url });
  client.on("error", () => undefined);
  try {
    await client.connect();
    return [await client.query(text)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** Its zone and date style are on purpose not those that nexus needs, nor is its collation where the build has ICU. */
export async function startServer(settings = {}) {
  const programs = findPrograms();
  const folder = mkdtempSync(join(tmpdir(), "nexus-"));
  const [data, passwordFile, password] = [
    join(folder, "data"),
    join(folder, "password"),
    randomBytes(9).toString("hex"),
  ];
  writeFileSync(passwordFile, password);
  if (NOBODY.uid) chownSync(folder, NOBODY.uid, NOBODY.gid);
  const options = { ...NOBODY, cwd: folder };
  const hasIcu = String(spawnSync(join(programs, "pg_config"), ["--configure"]).stdout).match(/with-icu|icu=enabled/);
  const locale = ["--encoding=UTF8", "--locale=C", ...(hasIcu ? ["--locale-provider=icu", "--icu-locale=en-US"] : [])];
  const account = ["--username=nexus", `--pwfile=${passwordFile}`, "--auth=scram-sha-256"];
  execFileSync(join(programs, "initdb"), ["--pgdata", data, "--no-sync", ...locale, ...account], options);

  const port = await freePort();
  const url = `postgres://nexus:${password}@127.0.0.1:${port}/postgres`;
  const all = {
    listen_addresses: "127.0.0.1",
    port,
    unix_socket_directories: "",
    timezone: "Pacific/Auckland",
    datestyle: "SQL, DMY",
    scram_iterations: 1,
    ...settings,
  };
  const args = ["-D", data, ...Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`])];
  let server;

  async function start() {
    const deadline = Date.now() + 60_000;
    for (;;) {
      // After a kill it gives up at once, until the last of the old processes has gone.
      if (!server || server.exitCode !== null || server.signalCode !== null)
        server = spawn(join(programs, "postgres"), args, { ...options, stdio: "ignore" });
      const error = await administer(url, "SELECT 1").then(
        () => undefined,
        (failure) => failure,
      );
      if (!error) return;
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }

  async function end(signal) {
    if (server.kill(signal)) await once(server, "exit");
  }

  await start();
  return {
    url,
    start,
    /** As a crash does: no session is told, and nothing more is written. */
    async kill() {
      const sessions = await administer(url, "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()");
      await end("SIGKILL");
      for (const { pid } of sessions) spawnSync("kill", ["-KILL", String(pid)]);
    },
    async remove() {
      await end("SIGQUIT");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
