import { getCountries, getExampleNumber, parsePhoneNumber } from "libphonenumber-js/max";
import examples from "libphonenumber-js/mobile/examples";
import { describe, expect, test } from "vitest";
import { cleanAll } from "../support/spellings.js";
import { loaded } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const BY_ROW = { country_column: "land" };

export const phoneScenarios = (warehouse: TestWarehouse) =>
  describe("phones", () => {
    test("every usual spelling is one number, and what cannot be one is dropped", async () => {
      const british = [
        "020 7946 0958",
        "+44 (0)20 7946 0958",
        "0044 20 7946 0958",
        "442079460958",
        "2079460958.0",
        "tel:+44-20-7946-0958",
        "020 7946 0958 ext. 12",
        "٠٢٠ ٧٩٤٦ ٠٩٥٨",
        "＋４４ ２０ ７９４６ ０９５８",
      ];
      const american = ["(202) 555-0143", "1-202-555-0143", "202.555.0143 x5", "+1 202 555 0143"];
      const impossible = ["020 7946 0958", "ext 5", "555-0143", "2.02556E+09", "202 555 0143 / 202 555 0144"];
      const { became, result } = await cleanAll(
        warehouse,
        { phone: [...british, "+1 202 555 0143"], us: [...american, "011 44 20 7946 0958", ...impossible] },
        { phone: { country: "GB" }, us: { normalize: "phone", country: "US" } },
      );
      expect(became).toEqual({
        phone: [...british.map(() => "442079460958"), "12025550143"],
        us: [...american.map(() => "12025550143"), "442079460958", ...impossible.map(() => null)],
      });
      expect(result.warnings.join()).toMatch(/of us: not a possible number under \+1. identifiers.us.country/i);
    });

    test("a row's country says how to read its number, in a source and in a fact @tour", async () => {
      const phone = { column: "phone", ...BY_ROW };
      const { project } = await loaded(
        warehouse,
        {
          identifiers: { phone: { country: "US" } },
          sources: { s: { table: "s", identifiers: ["id", phone] } },
          facts: { orders: { table: "orders", key: "id", match: [phone] } },
        },
        {
          s: [
            "id phone land",
            ["a", "030 901820", "de"],
            ["b", "030 901820", "Germany"],
            ["c", "+49 30 901820", "FR"],
            ["d", "202 555 0143", null],
            ["e", "202 555 0143", "Atlantis"],
          ],
          orders: ["id phone land", ["o1", "030/901820", "DE"], ["o2", "030/901820", "GB"]],
        },
      );
      expect(await project.groups()).toEqual([
        ["id:a", "id:b", "id:c", "phone:4930901820"],
        ["id:d", "phone:12025550143"],
        ["id:e"],
      ]);
      expect(await project.read("nexus_fact_orders", ["id", "entity_id"])).toEqual([
        ["o1", await project.idOf("id:a")],
        ["o2", null],
      ]);
      expect((await project.nexus().lookup("phone:+49 30 901820")).entity_id).toBe(await project.idOf("id:a"));
    });

    // docs/performance.md publishes this count.
    test("the example number of every country is read as libphonenumber-js reads it", async () => {
      const phone = getCountries().flatMap((country) => {
        const number = getExampleNumber(country, examples);
        return [number.formatNational(), number.formatInternational()].map((written) => [written, country] as const);
      });
      const { became } = await cleanAll(warehouse, { phone }, {}, { phone: BY_ROW });
      const differing = phone.filter(
        ([written, country], at) => `+${became.phone[at]}` !== parsePhoneNumber(written, country).number,
      );
      expect([phone.length, differing]).toEqual([490, []]);
    });
  });
