import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { env, sequence, tags } from "../../../vitest.config.js";
import { testsOfMode } from "../../support/tour.js";
import { realAccount } from "./account.js";
import { WORKERS } from "./setup.js";

/** A failure at every statement takes the emulator some ten minutes. */
const timeout = 3_600_000;

export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "../../.."),
  test: {
    include: [`test/warehouses/bigquery/${realAccount ? "{scenarios-*,connection,sources}" : "*"}.test.ts`],
    testNamePattern: testsOfMode(mode),
    globalSetup: "test/warehouses/bigquery/setup.ts",
    maxWorkers: WORKERS,
    sequence,
    tags,
    testTimeout: timeout,
    hookTimeout: timeout,
    // A real account may need the metadata server for its credentials.
    env: realAccount ? {} : env,
  },
}));
