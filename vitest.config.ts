import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The scenario and recovery files are small and slow. Started last, they would leave a core idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(/\/test\/(.*scenarios|recovery)/.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export const sequence = { sequencer: SlowFirst };

/** Both cloud SDKs would otherwise probe for a cloud metadata server. */
export const env = {
  METADATA_SERVER_DETECTION: "none",
  SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true",
  SNOWFLAKE_DISABLE_MINICORE: "true",
  SF_TELEMETRY_DISABLE_CONNECTION_SHAPE: "true",
  AWS_EC2_METADATA_DISABLED: "true",
};

/** `npm test` leaves these to `npm run test:slow`. */
export const tags = [{ name: "slow" }];

const common = { env, tags, testTimeout: 120_000, hookTimeout: 120_000 };

/** `vi.mock` needs a process of its own. All other files share theirs, and so load the source once. */
const MOCKING = ["test/snowflake/sdk.test.ts"];

export default defineConfig(({ mode }) => ({
  test: {
    env,
    globalSetup: "test/support/tour-check.ts",
    // The default leaves a core idle, which on two cores is half of them.
    maxWorkers: "100%",
    sequence,
    projects: [
      {
        // A project does not inherit `--mode`.
        mode,
        test: {
          ...common,
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: ["test/warehouses/**", "**/node_modules/**", ...MOCKING],
          isolate: false,
        },
      },
      { test: { ...common, name: "isolated", include: MOCKING } },
    ],
  },
}));
