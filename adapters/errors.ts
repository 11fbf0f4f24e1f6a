export const EXIT = { failed: 1, refused: 2, no: 3, busy: 75 } as const;
type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Every expected failure. The message names the cause and the place; the suggestions are the remedy. */
export class NexusError extends Error {
  override readonly name = "NexusError";

  constructor(
    readonly exitCode: ExitCode,
    readonly code: string,
    message: string,
    readonly suggestions: readonly string[] = [],
  ) {
    super(message);
  }
}

/** Nothing was changed, and running again will not help until the user acts. */
export const refusal = (code: string, message: string, ...suggestions: string[]): NexusError =>
  new NexusError(EXIT.refused, code, message, suggestions);

export const failure = (code: string, message: string, ...suggestions: string[]): NexusError =>
  new NexusError(EXIT.failed, code, message, suggestions);

export const busy = (message: string, ...suggestions: string[]): NexusError =>
  new NexusError(EXIT.busy, "busy", message, suggestions);

export const notFound = (message: string, ...suggestions: string[]): NexusError =>
  new NexusError(EXIT.no, "not_found", message, suggestions);

export const driverMissing = (warehouse: string, error: unknown): NexusError =>
  failure(
    "driver_missing",
    `The ${warehouse} driver could not be loaded: ${messageOf(error).split("\n")[0]}`,
    "Install nexus again with its optional dependencies: npm install --include=optional",
  );

export const interrupted = (): NexusError =>
  failure("interrupted", "Interrupted. Nothing was committed.", "Run the command again when you are ready.");

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof NexusError && codes.includes(error.code);

/** A misspelt name, which a warehouse may report as denied access, is a fault of the config like any other. */
export function blameSource(error: unknown): never {
  if (!(error instanceof NexusError) || !hasCode(error, "permission_denied", "schema_missing")) throw error;
  throw refusal("source_unreadable", error.message, ...error.suggestions);
}
