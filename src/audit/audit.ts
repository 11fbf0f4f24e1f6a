import { writeFile } from "node:fs/promises";
import type { Config } from "../config/model.js";
import { AUDIT_STEPS, type Audit, audit } from "../engine/inspect/audit.js";
import { sampleEntities } from "../engine/inspect/hubs.js";
import type { Session } from "../engine/session.js";
import { Destination } from "../export/destination.js";
import type { NexusOptions } from "../options.js";
import { resultInScope } from "../ui/remedies.js";
import { renderPage } from "./page.js";

export interface AuditOptions {
  /** Also write the audit as a web page to this file, relative to the working folder. */
  readonly html?: string | undefined;
}

export interface AuditResult extends Audit {
  /** The page that was written. */
  readonly html: string | null;
}

const PAGE_STEP = "Write page";
const ENTITIES_DRAWN = 4;

/** Checks all that needs no warehouse, and gives the rest of the work. */
export async function prepareAudit(
  { html }: AuditOptions,
  config: Config,
  { config: configGiven, target }: NexusOptions,
): Promise<(session: Session) => Promise<AuditResult>> {
  const destination = html === undefined ? undefined : await Destination.check(html, config, configGiven, "--html");
  return async (session) => {
    session.plan([...Object.values(AUDIT_STEPS), ...(destination ? [PAGE_STEP] : [])]);
    const { report, links } = await audit(session);
    if (!destination) return { ...report, html: null };
    const worst = report.largest.filter(({ identifiers }) => identifiers > 1).slice(0, ENTITIES_DRAWN);
    const write = async () => {
      const samples = await sampleEntities(
        session,
        links,
        worst.map((entity) => entity.entity_id),
      );
      const scope = { config: typeof configGiven === "string" ? configGiven : undefined, target };
      await destination.replace((path) => writeFile(path, renderPage(resultInScope(report, scope), samples)));
    };
    await session.step(PAGE_STEP, write, () => destination.file);
    return { ...report, html: destination.file };
  };
}
