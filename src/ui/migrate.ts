import type { MigrationResult } from "../engine/operations/migrate.js";

export function describeMigration({ outcome, from_format, format_version }: MigrationResult): string[] {
  if (outcome === "migrated") return [`Migrated from format ${from_format} to ${format_version}. No id has changed.`];
  return [
    from_format === null
      ? "Nothing to migrate: nothing is stored yet."
      : `Nothing to migrate: the tables are in format ${format_version}.`,
  ];
}
