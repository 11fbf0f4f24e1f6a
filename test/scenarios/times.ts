import { describe, expect, test } from "vitest";
import { timeOf } from "../../sql/clean/times.js";
import type { DateOrder } from "../../sql/dialect.js";
import { ownTable, sql } from "../../sql/fragment.js";
import { epochMicros } from "../../sql/functions.js";
import { parseStamp, stampFromMicros } from "../../sql/stamp.js";
import { Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";

const all = (written: string[], time: string | null) => Object.fromEntries(written.map((value) => [value, time]));

/** On BigQuery the cast judges these, and its emulator's is laxer. There they are checked in Google's evaluator. */
export const BAD_ZONES = ["2026-03-04 10:00:00+99", "2026-03-04 10:00:00 CST", "2026-03-04 (BC)"];

export const timeScenarios = (warehouse: TestWarehouse) =>
  describe("times in text", () => {
    async function expectTimes(expected: Record<string, string | null>, dateOrder?: DateOrder) {
      const project = await Project.create(warehouse);
      await project.createTable("texts", { n: "integer", written: "text" });
      await project.insert(
        "texts",
        Object.keys(expected).map((written, n) => ({ n, written })),
      );
      const [, column] = await project.connection.describe(ownTable("texts"));
      const rows = await project.rows(
        sql`SELECT written, ${epochMicros(timeOf(column, dateOrder))} AS micros FROM ${ownTable("texts")} ORDER BY n`,
      );
      expect(rows.map(([written, micros]) => [written, micros && stampFromMicros(BigInt(micros))])).toEqual(
        Object.entries(expected).map(([written, time]) => [written, time && parseStamp(time)]),
      );
    }

    test("one instant in many spellings", () =>
      expectTimes(
        all(
          [
            "2026-03-04 15:06:07",
            "2026-03-04T15:06:07Z",
            "2026-03-04t15:06:07z",
            " 2026-03-04 15:06:07 UTC\t",
            "2026-03-04T17:06:07+02:00",
            "2026-03-04 20:36:07 +0530",
            "2026-03-04 07:06:07-08",
            "2026/3/4 15:06:07",
            "2026-03-05T00:06:07+0900",
            "2026-03-04 15:06:07.000 UTC",
            "2026-03-04 15:06:07 +0000 UTC",
            "2026-03-04 17:06:07 UTC+2",
            "2026-03-04 08:06:07 -0700 MST",
            "2026-03-04T16:06:07+01:00[Europe/Paris]",
            "04MAR2026:15:06:07",
            "2026 Mar 4:15:06:07",
            "2026-03-04 11:36:07 -330",
            "20260304T150607Z",
            "20260304150607",
            "2026.03.04 3:06:07 PM",
            "04/Mar/2026:16:06:07 +0100",
            "1772636767",
            "1772636767.0",
            " 1772636767000 ",
            "1772636767000000",
            "1772636767000000999",
            "Wed, 04 Mar 2026 15:06:07 GMT",
            "Wed, 4 Mar 2026 10:06:07 -0500 (EST)",
            "Wed Mar  4 15:06:07 UTC 2026",
            "March 4th, 2026 at 3:06:07\u202fp.m.",
            "04-MAR-2026 15:06:07",
            "Wednesday, March 4, 2026 3:06:07 PM",
            "Wed Mar 04 2026 16:06:07 GMT+0100 (Central European Standard Time)",
          ],
          "2026-03-04 15:06:07",
        ),
      ));

    test("dates, fractions, noon and midnight", () =>
      expectTimes({
        ...all(["2026-09-04", "2026/09/04", "20260904", "4 Sept 2026", "Sep. 4, 2026"], "2026-09-04 00:00:00"),
        ...all(["2026-09-04 12:30 AM", "2026-09-04T02:30+02:00"], "2026-09-04 00:30:00"),
        "2026-09-04 12:30 pm": "2026-09-04 12:30:00",
        "2026-09-04 3:12:07 am": "2026-09-04 03:12:07",
        "1 August 2026": "2026-08-01 00:00:00",
        "2026-03-04T15:06:07.123456789Z": "2026-03-04 15:06:07.123456",
        "2026-03-04 15:06:07,25 +01:00": "2026-03-04 14:06:07.25",
        "1772636767.000001": "2026-03-04 15:06:07.000001",
        "999999999": "2001-09-09 01:46:39",
        "999999999123": "2001-09-09 01:46:39.123",
      }));

    test("what is no time, or could be two, is NULL", () =>
      expectTimes(
        all(
          [
            "",
            " ",
            "epoch",
            "infinity",
            "now",
            "24-01-01",
            "0024-01-01",
            "2026",
            "2026-03",
            "46085",
            "0",
            "-1",
            "03/04/2026",
            "13.04.2026",
            "03-04-2026 10:00",
            "04-Mar-26",
            "2026-02-30",
            "20261301",
            "17726367670",
            "2026-03-04 25:00:00",
            "2026-03-04 10:61",
            "2026-03-04 13:00 AM",
            "2026-03-04 10:00:00 Nowhere/Land",
            "202603041506",
            "2026-03-04 10",
            "1.772636767E9",
            "10:00:00",
            "2026-03-04 10:00:00 and more",
          ],
          null,
        ),
      ));

    test("an unknown zone is NULL", async ({ skip }) => {
      skip((await Project.create(warehouse)).connection.dialect.readsZoneNames);
      await expectTimes(all(BAD_ZONES, null));
    });

    test("date_order settles day and month", async () => {
      const written = ["03/04/2026", "3.4.2026", "03-04-2026 00:00", "3/4/26 12:00 AM"];
      const others = { "2026-03-04": "2026-03-04 00:00:00", "2026/03/04": "2026-03-04 00:00:00" };
      await expectTimes({ ...all(written, "2026-04-03 00:00:00"), ...others, "04/13/2026": null }, "dmy");
      await expectTimes({ ...all(written, "2026-03-04 00:00:00"), ...others, "13/04/2026": null }, "mdy");
      await expectTimes({ "4-Mar-68": "2068-03-04", "4-Mar-69": "1969-03-04", "Mar 4 15:06:07": null }, "dmy");
    });
  });
