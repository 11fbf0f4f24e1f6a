import type { TestProject } from "vitest/node";
import { administer, startServer } from "./server.js";

declare module "vitest" {
  interface ProvidedContext {
    /** No `url` where PGHOST names the server. */
    postgres: { url?: string };
  }
}

export default async function setup(project: TestProject) {
  const server = process.env.PGHOST ? undefined : await startServer({ fsync: "off", max_locks_per_transaction: "256" });
  // Left to nexus, it would go into the schema of whichever test came first, and be dropped with that.
  await administer(server?.url, "CREATE EXTENSION IF NOT EXISTS fuzzystrmatch");
  project.provide("postgres", { url: server?.url });
  return () => server?.remove();
}
