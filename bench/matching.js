// The case about match rules, on person records with typing errors.
import { join } from "node:path";
import { count, seconds } from "./figures.js";
import { installSplink, runSplinkLinker } from "./splink.js";
import { SAMPLES, sideBySide } from "./timing.js";
import { people } from "./workload.js";

const CONFIG = {
  sources: {
    people: {
      table: "people",
      event_id: "id",
      identifiers: ["id"],
      traits: ["first_name", "last_name", "street_name", "born", "postcode"],
    },
  },
  // splink_linker.py blocks on the same values.
  matches: [
    { name: "name_and_birth", same: ["born"], similar: ["first_name", "last_name"] },
    { name: "name_and_postcode", same: ["postcode", "last_name"], similar: ["first_name"] },
    { name: "first_name_at_home", same: ["street_name"], similar: ["first_name", "postcode"] },
    { name: "birth_and_home", same: ["born", "postcode"], similar: ["street_name"] },
  ],
};

/** `clusters` has each record's `id` and `cluster`. */
async function pairwiseF1(project, clusters) {
  const pairs = (by) => `(SELECT sum(n * (n - 1) / 2) FROM (SELECT count(*) AS n FROM found GROUP BY ${by}))`;
  const [[f1]] = await project.sql(`
    WITH found AS (SELECT person, cluster FROM people JOIN (${clusters}) USING (id))
    SELECT 2 * ${pairs("person, cluster")} / (${pairs("person")} + ${pairs("cluster")})`);
  return Number(f1).toFixed(4);
}

export async function matching(bench) {
  const { batch, figure, target } = bench;
  const sizes = [bench.rows / 100, bench.rows / 10];
  const loads = [];
  for (const size of sizes) {
    const [source, project] = [bench.project(CONFIG), bench.project(CONFIG)];
    await source.sql(`CREATE TABLE people AS ${people(0, size, size)}`);
    loads.push({ source, project, load: () => project.startFrom(source).nexus("full-refresh", "--epoch").seconds });
  }
  const [small, large] = loads;
  const clusters = join(large.source.folder, "clusters.parquet");
  const peer = installSplink() ? [() => runSplinkLinker(large.source, clusters).seconds] : [];
  const [load, splink] = await sideBySide(SAMPLES.loads, [large.load, ...peer]);
  const entities = "SELECT identifier_value AS id, entity_id AS cluster FROM nexus_resolved_identifiers";
  figure(
    `First load of ${count(sizes[1])} records, and its F1`,
    `${seconds(load)}, ${await pairwiseF1(large.project, entities)}`,
  );
  if (splink) {
    const f1 = await pairwiseF1(large.source, `FROM read_parquet('${clusters.replaceAll("'", "''")}')`);
    figure("Splink training, predicting and clustering, and its F1", `${seconds(splink)}, ${f1}`);
    target("The load, against Splink", load / splink, { atMost: 1 });
  }

  small.load();
  const [onSmall, onLarge] = await sideBySide(
    SAMPLES.batches,
    sizes.map((size, place) => (sample) => {
      const from = size + sample * batch;
      return loads[place].project.absorb("people", people(from, from + batch, size));
    }),
  );
  figure(
    `${count(batch)} more, on ${count(sizes[0])} and on ${count(sizes[1])}`,
    `${seconds(onSmall)}, ${seconds(onLarge)}`,
  );
  target("A batch on the large, against one on the small", onLarge / onSmall, { atMost: 1.5 });
  small.project.nexus("verify");
}
