import type { Audit } from "../engine/inspect/audit.js";
import type { SampledNode } from "../engine/inspect/hubs.js";
import type { Refusal } from "../engine/inspect/refused.js";
import type { Remedy } from "../engine/inspect/remedies.js";
import { counted, formatCount, spellEvent, spellIdentifier } from "../engine/phrases.js";
import { drawing, nodesOf, type Palette, runChart, sizeChart, swatch, typeBar } from "./charts.js";
import { type Content, html, type Markup, table } from "./markup.js";
import { COLOURS, STYLE } from "./style.js";

const code = (text: string): Markup => html`<code>${text}</code>`;
const under = (content: Content): Markup => html`<br><small>${content}</small>`;
const section = (title: string, note: Content, body: Content): Markup =>
  html`<section><h2>${title}</h2><p>${note}</p>${body}</section>\n`;
const figure = (title: Content, note: Content, body: Content): Markup =>
  html`<figure><h3>${title}</h3><p>${note}</p>${body}</figure>`;
const pair = (figures: readonly Content[]): Markup => html`<div class="pair">${figures}</div>`;
const remedies = (all: readonly Remedy[]): Content =>
  all.map(({ text, effect }) => html`<div class="remedy">${code(text)} <small>${effect}</small></div>`);
const firstOf = (shown: number, total: number, rest = "; nexus decisions lists all"): string =>
  total > shown ? ` These are ${shown} of ${formatCount(total)}${rest}.` : "";

function paletteOf({ largest, hubs }: Audit): Palette {
  const types = [...new Set([...largest, ...hubs].flatMap((item) => item.by_type.map(({ type }) => type)))];
  return (type) => `c${Math.min(types.indexOf(type), COLOURS - 1)}`;
}

function tiles({ totals, largest }: Audit): Markup {
  const figures = [
    ["Entities", totals.entities],
    ["Identifiers", totals.identifiers],
    ["Largest entity", largest[0]?.identifiers ?? 0],
    ["Quarantined", totals.quarantined],
    ["Splits", totals.splits],
    ["Values dropped", totals.dropped_values],
  ] as const;
  return html`<div class="tiles">${figures.map(([name, count]) => html`<div class="tile">${name}<b>${formatCount(count)}</b></div>`)}</div>`;
}

function entitySections(
  { sizes, largest }: Audit,
  samples: ReadonlyMap<string, SampledNode>,
  palette: Palette,
): Content {
  const charts = sizes.map((of) =>
    figure(
      `${of.entity_type}: ${counted(of.entities, "entity", "entities")}`,
      `Median ${formatCount(of.median)}, 99th percentile ${formatCount(of.p99)}, largest ${formatCount(of.largest)}`,
      sizeChart(of),
    ),
  );
  const rows = largest.map((entity) => [
    code(entity.entity_id),
    entity.identifiers,
    typeBar(entity.by_type, largest[0]?.identifiers ?? 1, palette),
  ]);
  const drawings = largest.flatMap(({ entity_id: id, identifiers }) => {
    const centre = samples.get(id);
    if (!centre) return [];
    const nodes = nodesOf(centre);
    const legend = [...new Set(nodes.map(({ type }) => type))].map((type) => swatch(type, palette));
    const note = html`${nodes.length} of ${counted(identifiers, "identifier")}, around ${code(spellIdentifier(centre))}`;
    return figure(code(id), note, [drawing(centre, palette), legend]);
  });
  return [
    section(
      "Entity sizes",
      "Entities by their number of identifiers, on a log scale. A bar far to the right of the rest often means merged strangers.",
      pair(charts),
    ),
    section(
      "Largest entities",
      "With their identifiers by type.",
      table(["Entity", "Identifiers", "By type"], rows, "There are no entities."),
    ),
    drawings.length > 0
      ? section(
          "Inside the largest",
          "Each is a sample, drawn outwards from its best-connected identifier with one link to each dot. Point at a dot for its value.",
          pair(drawings),
        )
      : "",
  ];
}

function hubSections({ hubs, wide_links: wide }: Audit, palette: Palette): Content {
  const rows = hubs.map((hub) => [
    [
      code(spellIdentifier(hub)),
      hub.unusual ? html` <small class="alert">unusual</small>` : "",
      under(hub.filtered ? "dropped by the autofilter" : html`<code class="id">${hub.entity_id}</code>`),
    ],
    hub.neighbours,
    typeBar(hub.by_type, hubs[0]?.neighbours ?? 1, palette),
    hub.unusual
      ? remedies(hub.remedies)
      : html`<details><summary>Remedies</summary>${remedies(hub.remedies)}</details>`,
  ]);
  const links = wide.map((link) => [
    code(spellEvent(link.source, link.event_id)),
    link.identifiers,
    link.events,
    link.events > 1 ? html`They share the edge_id ${code(link.edge_id)}` : remedies(link.remedies),
  ]);
  return [
    section(
      "Best-connected identifiers",
      html`A shared device or a junk value shows here first. Config lines go under ${code("identifiers:")}.`,
      table(
        ["Identifier", "Neighbours", "By type", "If it joins strangers"],
        rows,
        "No identifier joins two others by separate links.",
      ),
    ),
    wide.length > 0
      ? section(
          "Widest links",
          "Each joins all of its identifiers at once.",
          table(["Event", "Identifiers", "Events", "If it joins strangers"], links),
        )
      : "",
  ];
}

function limitSections({ to_review: entities, shared, matches, totals }: Audit): Content {
  const id = (entityId: string) => html`<code class="id">${entityId}</code>`;
  const each = (names: readonly string[]) => names.map((name) => html`<div>${code(name)}</div>`);
  return [
    section(
      "Entities to review",
      `Each has several values of the strongest type, so it may be several people.${firstOf(entities.length, totals.to_review, "")}`,
      table(
        ["Entity", "Values", "Such as", "What to do"],
        entities.map(({ entity_id, type, count, values, remedies: all }) => [
          id(entity_id),
          count,
          each(values.map((value) => spellIdentifier({ type, value }))),
          remedies(all),
        ]),
        "No entity has several.",
      ),
    ),
    shared.length > 0
      ? section(
          "Shared identifiers",
          `Limits refuse ${counted(totals.refused_pairs, "pair")}. Each identifier stays with one entity, and its rows go by the sign-ins around them.`,
          table(
            ["Identifier", "Refused pairs", "Such as", "To see why"],
            shared.map((one) => [
              [code(spellIdentifier(one)), under(id(one.entity_id))],
              one.refused_pairs,
              each(one.refused),
              remedies(one.remedies),
            ]),
          ),
        )
      : "",
    matches.length > 0
      ? section(
          "Match rules",
          "How many pairs of identifiers each rule makes. Limits may refuse some.",
          table(
            ["Rule", "Pairs"],
            matches.map(({ rule, pairs }) => [code(rule), pairs]),
          ),
        )
      : "",
  ];
}

function refusalSections({ blocked, quarantined, splits, totals }: Audit): Content {
  const subject = (refusal: Refusal) => [code(refusal.subject), under(`since run ${refusal.run_id}`)];
  const examples = (refusal: Refusal) =>
    refusal.examples.map(({ source, event_id: id }) => html`<div>${code(spellEvent(source, id))}</div>`);
  const patterns = blocked.map(({ type, pattern, absorbed, examples: found }) => [
    code(`${type}:${pattern}`),
    absorbed,
    found.map(
      (one) =>
        html`<div>${code(spellIdentifier(one))} <small>in an entity of ${formatCount(one.entity_size)}</small></div>${remedies(one.remedies)}`,
    ),
  ]);
  return [
    section(
      "Quarantined",
      `Identifiers that passed max_links. They link nothing new, and their earlier links stay.${firstOf(quarantined.length, totals.quarantined)}`,
      table(
        ["Identifier", "Earlier links", "Refused links", "Such as", "What to do"],
        quarantined.map((one) => [
          subject(one),
          one.kept_links,
          one.refused_links,
          examples(one),
          remedies(one.remedies),
        ]),
        "Nothing is quarantined.",
      ),
    ),
    section(
      "Blocked",
      "A blocked value is dropped on entry and not stored. One that was absorbed before it was blocked keeps its links.",
      table(["Pattern", "Absorbed before", "Such as"], patterns, "The config blocks no values."),
    ),
    splits.length > 0
      ? section(
          "Splits",
          `Identifiers and events that were told not to link.${firstOf(splits.length, totals.splits)}`,
          table(
            ["Identifier or event", "Refused links", "Such as", "To undo"],
            splits.map((one) => [subject(one), one.refused_links, examples(one), remedies(one.remedies)]),
          ),
        )
      : "",
  ];
}

function runSection({ runs }: Audit): Markup {
  const rows = runs.map((run) => [
    run.run_id,
    [run.kind, run.reason === null ? "" : under(run.reason)],
    run.finished_at.slice(0, 19).replace("T", " "),
    run.rows_read,
    run.born,
    run.accreted,
    run.merged,
  ]);
  return section(
    "Run history",
    `The last ${counted(runs.length, "run")}, on a log scale. A spike in merges often dates a bad link.`,
    [
      pair([
        figure("Entities born", "By run", runChart(runs, "born", "c0")),
        figure("Entities merged away", "By run", runChart(runs, "merged", "c1")),
      ]),
      html`<details ${runs.length <= 10 ? "open" : ""}><summary>Each run</summary>${table(["Run", "Kind", "Finished (UTC)", "Rows read", "Born", "Accreted", "Merged"], rows)}</details>`,
    ],
  );
}

/** One file that needs no script and no network, and whose policy allows neither. */
export function renderPage(audit: Audit, samples: ReadonlyMap<string, SampledNode>): string {
  const palette = paletteOf(audit);
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>nexus audit, run ${audit.run_id}</title>${STYLE}</head>
<body><header><h1>Identity audit</h1>
<p>${audit.warehouse} · ${audit.epoch === null ? "no epoch" : `epoch ${audit.epoch}`} · after run ${audit.run_id}</p>
${audit.warnings.map((warning) => html`<p class="alert">${warning}</p>`)}</header>
<main>${tiles(audit)}
${entitySections(audit, samples, palette)}${limitSections(audit)}${hubSections(audit, palette)}${refusalSections(audit)}${runSection(audit)}</main>
<footer><p>Written by nexus audit. This page holds identifiers from your data, so share it as you would the data.</p></footer>
</body></html>
`.source;
}
