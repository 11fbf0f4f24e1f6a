import { Errors } from "@oclif/core";
import { failure, messageOf, NexusError, refusal } from "../../adapters/errors.js";
import { printJson, printLines } from "./output.js";
import { remedyLines } from "./remedies.js";

export async function asNexusError(error: unknown, command: string, commands: readonly string[]): Promise<NexusError> {
  if (error instanceof NexusError) return error;
  if (!(error instanceof Errors.CLIError)) {
    return failure(
      "internal_error",
      `nexus met a fault that it did not expect: ${messageOf(error)}`,
      "Please report it, with the output of --show-sql.",
    );
  }
  if (commands.includes(command)) {
    const message = error.message
      .replace(/See more help with --help|The following errors? occurred:/g, "")
      .replace(/required flag (?=\w)/g, "required flag --")
      .replace(/\s+/g, " ")
      .trim();
    return refusal("usage", message, `See: nexus ${command} --help`);
  }
  const { didYouMean } = await import("../config/names.js");
  const message = command.startsWith("-")
    ? "The command comes first, and then its flags."
    : `There is no command named ${command}.${didYouMean(command, commands)}`;
  return refusal("usage", message, `The commands are ${commands.join(", ")}. See: nexus --help`);
}

export const outputLost = (fault: Error): NexusError =>
  failure(
    "cannot_write",
    `The output on stdout is incomplete: ${fault.message}`,
    "Free some space, or send the output elsewhere.",
    "The command ran to its end, so a run may have been committed. `nexus status` shows the last one.",
  );

export const errorDocument = ({ code, message, suggestions }: NexusError) => ({
  error: { code, message, suggestions },
});

export function printError(error: NexusError, json: boolean): void {
  if (json) return printJson(errorDocument(error));
  const isFault = error.exitCode !== 3 && error.code !== "confirmation_required";
  const label = isFault ? "Error: " : "";
  const message = error.message.replaceAll("\n", `\n${" ".repeat(label.length)}`);
  printLines(process.stderr, [label + message, ...remedyLines(error.suggestions)]);
}
