import { randomBytes } from "node:crypto";
import { inject } from "vitest";
import type { TestWarehouse } from "../../support/warehouse.js";
import { administer } from "./server.js";

export const { url } = inject("postgres");

export const postgresAt = (address: string | undefined): TestWarehouse => ({
  name: "Postgres",
  async create() {
    const schema = `nexus_test_${randomBytes(6).toString("hex")}`;
    await administer(address, `CREATE SCHEMA ${schema}`);
    return {
      settings: { type: "postgres", ...(address && { url: address }), schema },
      remove: () => administer(address, `DROP SCHEMA IF EXISTS ${schema} CASCADE`),
    };
  },
});

export const postgres = postgresAt(url);
