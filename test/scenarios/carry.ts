import { describe, expect, test } from "vitest";
import { incremental } from "../support/project.js";
import { expectSound, loaded, tablesHolding, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const wide = (identifiers) => ({ sources: { s: { table: "s", identifiers } } });
const refresh = (project) => project.nexus().fullRefresh({ epoch: true });

export const carryScenarios = (warehouse: TestWarehouse) =>
  describe("decisions never lapse", () => {
    test("a forget and a split hold through a change of cleaning and of a type's name", { tags: "slow" }, async () => {
      const { project, load } = await loaded(warehouse, wide(["user_id", "phone", "code"]), {
        s: ["user_id phone code", ["u1", "(202) 555-0143", "AbC123"], ["u2", "(202) 555-0177"], ["u3", "202 555 0177"]],
      });
      await project.nexus().forget(["phone:202-555-0143", "code:AbC123"], yes);
      await project.nexus().split({ identifier: "phone:2025550177" }, yes);
      await load("s", 2, ["u4", "+1 202 555 0143", "abc123"], ["u5", "+1 202 555 0177"]);
      project.configure({
        identifiers: { mobile: { normalize: "phone", country_code: 1 }, code: { normalize: "lower" } },
        ...wide(["user_id", { column: "phone", type: "mobile" }, "code"]),
      });
      await refresh(project);
      const users = ["u1", "u2", "u3", "u4", "u5"].map((id) => [`user_id:${id}`]);
      expect(await project.groups()).toEqual([["mobile:12025550177"], ...users]);
      expect(await tablesHolding(project, /5550143|555.0143|abc123/)).toEqual([]);
      const decisions = await project.count("nexus_decisions");
      await refresh(project);
      expect(await project.count("nexus_decisions"), "a second refresh").toBe(decisions);
      await expectSound(project);

      await project.nexus().lift({ identifier: "mobile:+12025550143" }, yes);
      await project.nexus().repair("s");
      expect(await project.idOf("user_id:u4")).toBe(await project.idOf("user_id:u1"));
    });

    test("a forget and a split hold when a country_column comes, and stop a refresh that takes it away", {
      tags: "slow",
    }, async () => {
      const national = wide(["user_id", "phone"]);
      const { project } = await loaded(warehouse, national, {
        s: [
          "user_id phone land",
          ["u1", "020 7946 0958", "GB"],
          ["u2", "020 7946 0111", "44"],
          ["u3", "02079460111", "GB"],
        ],
      });
      await project.nexus().forget("phone:02079460958", yes);
      await project.nexus().split({ identifier: "phone:02079460111" }, yes);
      project.configure(wide(["user_id", { column: "phone", country_column: "land" }]));
      await refresh(project);
      expect(await project.groups()).toEqual([["phone:442079460111"], ["user_id:u1"], ["user_id:u2"], ["user_id:u3"]]);
      expect(await tablesHolding(project, /7946.?0958/)).toEqual([]);
      project.configure(national);
      await expect(refresh(project)).rejects.toMatchObject(fault("decision_would_lapse", /country_column/));
    });

    test("a forget reaches the log of an epoch that cleaned and named the value otherwise", {
      tags: "slow",
    }, async () => {
      const { project } = await loaded(warehouse, wide(["phone"]), {
        s: ["phone", ["(202) 555-0143"], ["2025550177"]],
      });
      project.configure({
        identifiers: { mobile: { normalize: "phone", country_code: 1 } },
        ...wide([{ column: "phone", type: "mobile" }]),
      });
      await refresh(project);
      await project.nexus().forget("mobile:+1 202 555 0143", yes);
      expect(await tablesHolding(project, "5550143")).toEqual([]);
      expect(await project.count("nexus_resolution_log", "identifier_value IS NOT NULL")).toBe(3);
    });

    test("a type that the data renames is followed, and one that is unclear refuses the refresh @tour", async () => {
      const row = (type: string, value: string) => [value, "person", type, value];
      const { project } = await loaded(
        warehouse,
        { sources: { s: { table: "s" } } },
        {
          s: [
            "edge_id entity_type identifier_type identifier_value",
            row("uid", "u1"),
            row("uid", "u2"),
            row("crm", "c1"),
          ],
        },
      );
      await project.nexus().forget(["uid:u1", "crm:c1"], yes);
      await project.execute("UPDATE {s} SET identifier_type = 'user_id' WHERE identifier_type = 'uid'");
      await project.execute("UPDATE {s} SET identifier_type = 'contact' WHERE identifier_type = 'crm'");
      await expect(refresh(project)).rejects.toMatchObject(
        fault("decision_would_lapse", /forget of run 2.*crm is gone.*contact/, /nexus forget contact:VALUE/),
      );
      await project.nexus().forget("contact:c1", yes);
      await refresh(project);
      expect(await project.groups()).toEqual([["user_id:u2"]]);
    });

    test("a split event holds through new identifier columns and a new name, or refuses the refresh", {
      tags: "slow",
    }, async () => {
      const { project } = await loaded(warehouse, wide(["email", "uid"]), {
        s: ["email uid phone", ["ada@x.test", "bo", "2025550143"], ["cy@x.test", "cy"]],
      });
      const [[event]] = await project.read("nexus_entity_identifiers", ["event_id"], "identifier_value = 'bo'");
      await project.nexus().split({ event: `s:${event}` }, yes);
      expect(await refresh(project.configure(wide(["email", "uid", "phone"])))).toMatchObject({ entities: 4 });
      const renamed = { sources: { web: project.config.sources.s } };
      expect(await refresh(project.configure(renamed))).toMatchObject({ entities: 4 });
      const query = project.queryText("SELECT email, uid, _ingested_at FROM {s}");
      project.configure({ sources: { web: { query, identifiers: ["email", "uid"] } } });
      await expect(refresh(project)).rejects.toMatchObject(
        fault("decision_would_lapse", /split of event web:evt_.*phone/, /lift --event/),
      );
    });

    test("a lift lets in no more links than max_links allows", { tags: "slow" }, async () => {
      const { project, load } = await loaded(
        warehouse,
        { identifiers: { device: { max_links: { user_id: 1 } } }, ...wide(["device", "user_id"]) },
        { s: ["device user_id", ["d1", "u1"]] },
      );
      await project.nexus().split({ identifier: "device:d1" }, yes);
      await load("s", 2, ["d1", "u2"]);
      await incremental(project);
      expect(await project.nexus().lift({ identifier: "device:d1" }, yes)).toMatchObject({ merged: 0, quarantined: 1 });
      await expectSound(project);
    });
  });
