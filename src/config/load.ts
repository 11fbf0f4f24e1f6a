import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { refusal } from "../../adapters/errors.js";
import { DEFAULT_WAREHOUSE_TYPE } from "../../adapters/index.js";
import { NEWEST_CLEANING } from "../../sql/settings.js";
import { type ConfigDocument, type Path, type Problem, readDocument } from "./document.js";
import { checkIdentifiers, interpretIdentifiers, newerKeys } from "./identifiers.js";
import { interpretFacts, interpretLinkLimits, interpretSources } from "./interpret.js";
import type { Config } from "./model.js";
import { didYouMean } from "./names.js";
import { interpretPolicy } from "./policy.js";
import { invalidConfig, problemsOf, wording } from "./problems.js";
import { interpretAnonymous, interpretMetrics, interpretTraits } from "./profiles.js";
import { type ConfigInput, configSchema } from "./schema.js";

export const CONFIG_FILE = "nexus.yml";
export const CONFIG_FILES = [CONFIG_FILE, "nexus.yaml"];

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** `config` is a file's path or its content. Paths in content are relative to the working folder. */
export function loadConfig(config: string | ConfigInput | undefined, target: string | undefined): Config {
  if (typeof config === "object") {
    return validate({ name: "config", value: config, unset: [], lineOf: () => undefined }, process.cwd(), target);
  }
  const name = config ?? CONFIG_FILES.find((candidate) => existsSync(candidate)) ?? CONFIG_FILE;
  const path = resolve(name);
  return validate(readDocument(path, name, process.env), dirname(path), target);
}

function validate(document: ConfigDocument, directory: string, target: string | undefined): Config {
  const { value } = document;
  if (!isMap(value)) throw invalidConfig(document, [{ path: [], message: "must be a map of keys and values" }]);
  const targets = isMap(value.targets) ? value.targets : {};
  if (target !== undefined && !Object.hasOwn(targets, target)) {
    const known = Object.keys(targets);
    throw refusal(
      "unknown_target",
      `${document.name} has no target named ${target}.${didYouMean(target, known)}`,
      known.length > 0 ? `Its targets are ${known.join(", ")}.` : "Add it under targets:, or leave out --target.",
    );
  }

  // The other warehouses' variables need not be set, so only their keys are checked.
  const isUnused = ([key, name]: Path): boolean =>
    key === "targets" ? name !== undefined && name !== target : key === "warehouse" && target !== undefined;
  const typed = (block: unknown): unknown => (isMap(block) ? { type: DEFAULT_WAREHOUSE_TYPE, ...block } : block);
  const parse = (input: unknown) => configSchema.safeParse(input, { error: wording, reportInput: true });
  const whole = parse({
    ...value,
    warehouse: typed(value.warehouse ?? {}),
    targets: isMap(value.targets)
      ? Object.fromEntries(Object.entries(targets).map(([name, block]) => [name, typed(block)]))
      : value.targets,
  });
  const unset = document.unset.filter(({ path }) => !isUnused(path));
  if (unset.length > 0) throw invalidConfig(document, unset);
  const problems: Problem[] = (whole.error?.issues ?? [])
    .flatMap((issue) => problemsOf(issue))
    .filter(({ path, unknownKey }) => unknownKey || !isUnused(path));

  const chosen = target === undefined ? (value.warehouse ?? {}) : targets[target];
  const settings = parse({ ...value, warehouse: typed(chosen), targets: undefined }).data;
  if (problems.length > 0 || !settings?.warehouse) throw invalidConfig(document, problems);

  checkIdentifiers(settings, problems);
  const version = settings.cleaning ?? NEWEST_CLEANING;
  const sources = interpretSources(settings, problems);
  const { fused, entity_size: entitySize, merged } = settings.fail_if ?? {};
  const config: Config = {
    directory,
    warehouse: settings.warehouse,
    incremental: settings.incremental,
    maxRecursion: settings.max_recursion,
    autofilter: settings.edge_quality?.autofilter,
    cleaning: {
      version,
      isStated: settings.cleaning !== undefined,
      newerKeys: newerKeys(settings).map((path) => path.join(".")),
      identifiersUnder: (other) => interpretIdentifiers(settings, other),
    },
    identifiers: interpretIdentifiers(settings, version),
    linkLimits: interpretLinkLimits(settings),
    policy: interpretPolicy(settings, sources, problems),
    attributionWindow: settings.attribution_window,
    failIf: { fused, entitySize, merged },
    configuredTypes: Object.keys(settings.identifiers).map((type) => type.toLowerCase()),
    sources,
    facts: interpretFacts(settings),
    traits: interpretTraits(settings, sources, problems),
    metrics: interpretMetrics(settings, sources, problems),
    anonymousTypes: interpretAnonymous(settings),
    invalid: (problem) => invalidConfig(document, [problem]),
  };
  if (problems.length > 0) throw invalidConfig(document, problems);
  return config;
}
