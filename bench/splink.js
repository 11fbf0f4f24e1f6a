import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { timeProcess } from "./project.js";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const PYTHON = join(beside(".venv"), process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
const succeeds = (program, ...args) => spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status === 0;

/** Whether Splink is ready to run. */
export const installSplink = () =>
  succeeds("python3", "-m", "venv", beside(".venv")) &&
  succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", beside("requirements.txt"));

export const runSplink = (project, ...clusterFile) =>
  timeProcess(PYTHON, [beside("splink_components.py"), project.database, ...clusterFile], project.folder);

export const runSplinkLinker = (project, clusterFile) =>
  timeProcess(PYTHON, [beside("splink_linker.py"), project.database, clusterFile], project.folder);

/** The same entities, and not only as many: every identifier is in both, and entities pair off with clusters. */
export async function checkAgainstSplink(source, projects) {
  const file = join(source.folder, "clusters.parquet");
  runSplink(source, file);
  let entities;
  for (const project of projects) entities = await pairOff(project, file);
  return entities;
}

async function pairOff(project, file) {
  const [[unpaired, entities, clusters, pairs]] = await project.sql(`
    SELECT
      count(*) FILTER (entity_id IS NULL OR cluster_id IS NULL),
      count(DISTINCT entity_id), count(DISTINCT cluster_id), count(DISTINCT (entity_id, cluster_id))
    FROM nexus_resolved_identifiers
    FULL JOIN read_parquet('${file.replaceAll("'", "''")}') ON node = identifier_type || ':' || identifier_value`);
  if (Number(unpaired) > 0 || entities !== pairs || clusters !== pairs)
    throw new Error(
      `nexus and Splink disagree: ${entities} entities, ${clusters} clusters, ${pairs} pairs of the two.`,
    );
  return Number(entities);
}
