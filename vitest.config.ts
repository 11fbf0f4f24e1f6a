import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The scenario files are the smallest and the slowest. Started last, they would leave a core idle. */
class ScenariosFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isScenario = ({ moduleId }: TestSpecification) => Number(/\/test\/.*scenarios/.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isScenario(b) - isScenario(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/warehouses/**", "**/node_modules/**"],
    globalSetup: "test/support/tour-check.ts",
    // The default leaves a core idle, which on two cores is half of them.
    maxWorkers: "100%",
    sequence: { sequencer: ScenariosFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Both cloud SDKs would otherwise probe for a cloud metadata server.
    env: {
      METADATA_SERVER_DETECTION: "none",
      SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true",
      SNOWFLAKE_DISABLE_MINICORE: "true",
      SF_TELEMETRY_DISABLE_CONNECTION_SHAPE: "true",
      AWS_EC2_METADATA_DISABLED: "true",
    },
  },
});
