import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Workspace } from "../support/cli.js";
import { mint } from "../support/model.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

const many = (prefix: string, count: number) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const texts = ({ remedies }) => remedies.map((remedy) => remedy.text);

export const auditScenarios = (warehouse: TestWarehouse) =>
  describe("audit", () => {
    test("finds hubs, wide links, and what was blocked too late @tour", async () => {
      const world = await World.create(warehouse);
      await world.deliver([
        many("id:w", 25),
        [...many("id:w", 21), "id:extra"],
        ...many("user:u", 40).map((user) => ["device:it's", user]),
        ["device:it's", "user:u0", "email:noreply@x.test"],
        ...many("", 12).map((n) => [`device:d${n}`, `user:own${n}`]),
        ["id:alone", "email:null"],
      ]);
      await world.nexus().run({ incremental: true });
      world.configure({ identifiers: { email: { blocked: ["other@x.test", "NoReply@*"] } } });
      const html = new Workspace().path("audit.html");
      const audit = await world.nexus().audit({ html });

      expect(audit.totals).toMatchObject({ entities: 15, identifiers: 93, dropped_values: 1, quarantined: 0 });
      expect(audit.sizes).toMatchObject([{ entity_type: "person", entities: 15, median: 2, largest: 42 }]);
      expect(audit.sizes[0].buckets.map((bucket) => bucket.entities)).toEqual([1, 12, 0, 0, 0, 1, 1]);
      expect(audit.largest[0]).toMatchObject({
        entity_id: mint("device:it's"),
        by_type: [
          { type: "user", count: 40 },
          { type: "device", count: 1 },
          { type: "email", count: 1 },
        ],
      });
      expect(audit.hubs.slice(0, 2)).toMatchObject([
        { value: "it's", neighbours: 41, links: 41, unusual: true },
        { value: "w0", neighbours: 25, links: 2, unusual: false },
      ]);
      expect(texts(audit.hubs[0])).toEqual([
        String.raw`nexus split 'device:it'\''s'`,
        `device: {blocked: ["it's"]}`,
        "device: {max_links: 10}",
      ]);
      expect(audit.wide_links.map((link) => [link.identifiers, ...texts(link)])).toEqual([
        [25, "nexus split --event src:e1"],
        [22, "nexus split --event src:e2"],
      ]);
      expect(audit.blocked).toMatchObject([
        { pattern: "NoReply@*", absorbed: 1, examples: [{ value: "noreply@x.test", entity_size: 42 }] },
        { pattern: "other@x.test", absorbed: 0, examples: [] },
      ]);
      const page = readFileSync(html, "utf8");
      expect(page).toContain("29 of 42 identifiers");
      expect(page).toContain("26 of 26 identifiers");
    });
  });
