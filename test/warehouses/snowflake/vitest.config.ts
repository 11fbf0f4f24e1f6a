import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { env, tags } from "../../../vitest.config.js";
import { testsOfMode } from "../../support/tour.js";

export default defineConfig(({ mode }) => ({
  test: {
    root: fileURLToPath(new URL("../../..", import.meta.url)),
    include: ["test/warehouses/snowflake/*.test.ts"],
    testNamePattern: testsOfMode(mode),
    globalSetup: ["test/warehouses/snowflake/global-setup.ts"],
    env,
    tags,
    // There is one emulator, and it runs one statement at a time.
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
}));
