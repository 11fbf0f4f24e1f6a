// Which identifier is the stronger, and each link as its members see it.
import { byCodePoint } from "../../support/model.js";
import { lasting, linkedBy } from "./links.js";
import { distinct } from "./state.js";
import { identifierIn, typeOf, valueIn } from "./values.js";

/** 0 is the strongest. Unlisted types come last, and tie. */
export function rankOf({ priority }, key: string) {
  const place = priority.indexOf(typeOf(identifierIn(key)));
  return place < 0 ? priority.length : place;
}

/** Strongest first. Keys of one entity type sort by type, which is what is left to compare. */
export const byStrength = (model, a: string, b: string) =>
  rankOf(model, a) - rankOf(model, b) || byCodePoint(valueIn(a), valueIn(b)) || byCodePoint(a, b);

export const earliest = (rows) => Math.min(...rows.map(({ on }) => on));

/** The links in which something links. `head` is the strongest member, and `others` are the rest. */
export const linksOf = (model) =>
  distinct<string>(lasting(model.sightings).map(({ link }) => link)).flatMap((link) => {
    const rows = linkedBy(model, link);
    const [head, ...others] = distinct<string>(rows.map(({ key }) => key)).sort((a, b) => byStrength(model, a, b));
    return head ? { link, rows, head, others, isTrusted: link.startsWith(`${model.trusted}:`) } : [];
  });
