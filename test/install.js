// `npm run test:install`: plays the demo, then installs this checkout from a tarball and a git URL, and uses each.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "nexus install-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

// `npm run` lends the checkout's tools and prefix to its children, and a user has neither.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^npm_config_(\w+_)?prefix$/i.test(key))),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
};

function run(cwd, command, ...args) {
  const { status, error, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${command} ${args.join(" ")} failed:\n${error ?? stdout + stderr}`);
  return stdout;
}

function tarball() {
  const stale = "dist/src/deleted-source.js";
  writeFileSync(join(root, stale), "");
  const [{ filename, files }] = JSON.parse(run(root, "npm", "pack", "--json", "--pack-destination", scratch));
  assert(!files.some(({ path }) => path === stale), "the tarball holds the output of a deleted source");
  // Any npm command in an unpacked release runs `prepare`.
  run(scratch, "tar", "-xzf", filename);
  run(join(scratch, "package"), "npm", "run", "prepare");
  return [join(scratch, filename)];
}

/** A repository of the working tree, so that changes count before they are committed. */
function gitUrl() {
  const repository = join(scratch, "nexus.git");
  run(scratch, "git", "init", "--bare", repository);
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args) => run(root, "git", ...author, "--git-dir", repository, "--work-tree", root, ...args);
  git("add", "--all");
  git("commit", "--no-verify", "--message", "Working tree");
  return ["--install-links", `git+${pathToFileURL(repository).href}`];
}

function useCommand(prefix) {
  const nexus = join(prefix, "bin", "nexus");
  assert(realpathSync(nexus).startsWith(prefix), "the command is a link to somewhere else");
  run(prefix, nexus, "init", "demo", "--demo");
  const demo = join(prefix, "demo");
  assert.match(run(demo, nexus, "run", "--incremental"), /^Run 1 committed, epoch 1: 6 born/);
  assert.equal(JSON.parse(run(demo, nexus, "verify", "--json")).ok, true);
  run(prefix, nexus, "init", "starter");
  assert(existsSync(join(prefix, "starter", "nexus.schema.json")));
}

const CONSUMER = `
import { type Entity, Nexus, NexusError } from "nexus-identity";

const nexus = new Nexus({ config: "demo/nexus.yml" });
const entity: Entity = await nexus.lookup("email:ada@example.com");
// @ts-expect-error: it would compile if the types had decayed to any
const mistyped: number = entity.entity_id;
const missing = await nexus.lookup("email:nobody@example.com").catch((error) => error instanceof NexusError);
console.log(entity.identifiers.length + " " + missing);
`;

function useLibrary(prefix) {
  // Imports find a global install only from below its lib folder.
  const app = join(prefix, "lib", "app");
  mkdirSync(app);
  writeFileSync(join(app, "main.mts"), CONSUMER);
  const tsc = join(root, "node_modules", ".bin", "tsc");
  run(app, tsc, "--strict", "--module", "nodenext", "--target", "es2022", "main.mts");
  assert.equal(run(prefix, process.execPath, join(app, "main.mjs")), "5 true\n");
}

/** `npm start` shows a merge, a late row, a correction, a reissued card and a shared tablet. */
function playDemo() {
  const shown = run(root, process.execPath, join(root, "bin", "demo.js"));
  assert.match(shown, /Run 3 committed.* 1 merged[\s\S]*Run 4 committed.* 2 accreted[\s\S]*Nothing new/);
  assert.match(shown, /nexus status[\s\S]*5 identifiers as of run 5[\s\S]*ck-4b55/);
  const [, cy] = /--at 2026-03-02\n(per_\w+)[\s\S]*cy@example.org/.exec(shown);
  assert.match(shown, /^o-1,2,.*,42.00,per_\w+,email/m);
  assert.match(shown, new RegExp(`^o-2,.*,${cy},card`, "m"));
  assert.match(shown, new RegExp(`^o-3,.*,(?!${cy})per_\\w+,card`, "m"));
  assert.match(shown, /^e14 +09:30 +Bo +previous\ne15 +15:50 +Ada +next$/m);
  assert.match(shown, /nothing is missing or wrong/);
}

playDemo();
console.log("checkout: the demo plays");

for (const [name, prepare] of Object.entries({ tarball, git: gitUrl })) {
  const prefix = join(scratch, name);
  run(scratch, "npm", "install", "--global", "--prefix", prefix, "--no-audit", "--no-fund", ...prepare());
  useCommand(prefix);
  useLibrary(prefix);
  console.log(`${name}: the command and the library work`);
}
