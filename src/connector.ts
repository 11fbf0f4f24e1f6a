import type { Connection } from "../adapters/connection.js";
import { hasCode } from "../adapters/errors.js";
import { connect } from "../adapters/index.js";
import { loadConfig } from "./config/load.js";
import type { Config } from "./config/model.js";
import type { MigrationResult } from "./engine/operations/migrate.js";
import { type Mode, type Operation, runPipeline } from "./engine/pipeline.js";
import type { RunResult } from "./engine/result.js";
import { Session } from "./engine/session.js";
import { OUTDATED } from "./engine/store/state.js";
import type { NexusOptions } from "./options.js";

/** How each of the library's calls gets its session. */
export abstract class Connector {
  /** @internal */
  protected readonly config: Config;
  /** @internal */
  protected readonly options: NexusOptions;

  /** Reads and checks the config. */
  constructor(options: NexusOptions = {}) {
    this.options = options;
    this.config = loadConfig(options.config, options.target);
  }

  abstract migrate(): Promise<MigrationResult>;

  /** @internal Tests wrap the connection, to plant faults. */
  protected connect(readOnly: boolean, isTrial = false): Promise<Connection> {
    const { warehouse, directory } = this.config;
    return connect(warehouse, { directory, readOnly, isTrial, signal: this.options.signal });
  }

  /** @internal */
  protected operate(mode: Mode, operation: (session: Session) => Operation): Promise<RunResult> {
    return this.session(mode.dryRun, (session) => runPipeline(session, operation(session), mode));
  }

  /** @internal Work that finds an older format starts again after a migration, which needs a connection that may write. */
  protected async session<T>(readOnly: boolean, work: (session: Session) => Promise<T>): Promise<T> {
    try {
      return await this.connected(readOnly, work);
    } catch (outdated) {
      if (!hasCode(outdated, OUTDATED)) throw outdated;
      const { from_format, format_version } = await this.migrate().catch((error: unknown) => {
        throw hasCode(error, "database_read_only", "permission_denied") ? outdated : error;
      });
      return this.connected(readOnly, (session) => {
        if (from_format !== format_version)
          session.warn(
            `Migrated the stored tables from format ${from_format} to ${format_version}. No id has changed.`,
          );
        return work(session);
      });
    }
  }

  /** @internal */
  protected async connected<T>(readOnly: boolean, work: (session: Session) => Promise<T>): Promise<T> {
    return this.within(await this.connect(readOnly), readOnly, work);
  }

  /** @internal */
  protected async within<T>(
    connection: Connection,
    readOnly: boolean,
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    const session = new Session(connection, this.config, readOnly, this.options);
    try {
      return await work(session);
    } finally {
      await session.close();
    }
  }
}
