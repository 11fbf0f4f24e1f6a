import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { env, sequence, tags } from "../../../vitest.config.js";
import { testsOfMode } from "../../support/tour.js";

export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "../../.."),
  test: {
    include: ["test/warehouses/postgres/*.test.ts"],
    testNamePattern: testsOfMode(mode),
    globalSetup: "test/warehouses/postgres/global-setup.ts",
    maxWorkers: "100%",
    env,
    sequence,
    tags,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
}));
