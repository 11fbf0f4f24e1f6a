import { refusal } from "../../../adapters/errors.js";
import type { AnyFeedConfig, Config } from "../../config/model.js";
import { didYouMean } from "../../config/names.js";

/** The named sources and facts, or all of them. */
export function selectFeeds(config: Config, names: readonly string[] | undefined): AnyFeedConfig[] {
  const all = [...config.sources, ...config.facts];
  const known = [...new Set(all.map(({ source }) => source))];
  if (known.length === 0) {
    throw refusal(
      "no_sources",
      "The config lists no sources.",
      "Add one under sources:. `nexus init --demo DIR` writes a working example.",
    );
  }
  const name = names?.find((wanted) => !known.includes(wanted));
  if (name !== undefined) {
    throw refusal(
      "unknown_source",
      `There is no source or fact named ${name}.${didYouMean(name, known)}`,
      `The config has ${known.join(", ")}.`,
    );
  }
  return all.filter(({ source }) => !names?.length || names.includes(source));
}
