// Whose a link's rows are, where its members can be in different entities.
import { byCodePoint } from "../../support/model.js";
import { earliest, linksOf, rankOf } from "./strength.js";

/** Adds the link's time, and the `best` rank that it has or had before a forget. */
function described(model, link) {
  const lost = model.sightings.filter((row) => row.link === link.link).flatMap((row) => row.lost);
  return { ...link, on: earliest(link.rows), best: Math.min(...[link.head, ...lost].map((key) => rankOf(model, key))) };
}

export const hasSignIn = (model, key: string, links = linksOf(model)) =>
  links.some(({ head, others }) => others.includes(key) && rankOf(model, head) < rankOf(model, key));

/** It is seen beside a stronger type, and was refused, or has outlived a forgotten user. */
function isShared(model, links, key: string) {
  const rank = rankOf(model, key);
  const hasOutlived = ({ head, best, rows }) =>
    (head === key && best < rank) || rows.some((row) => row.key === key && row.isDisowned);
  return hasSignIn(model, key, links) && (model.refused.some(({ weak }) => weak === key) || links.some(hasOutlived));
}

/** In the order of time, and one for each moment. One by somebody forgotten has no `entity`. */
const signInsOn = (model, links, key: string) =>
  links
    .filter(({ best }) => best < rankOf(model, key))
    .flatMap((link) => link.rows.filter((row) => row.key === key).map(({ event }) => ({ ...link, event })))
    .sort((a, b) => a.on - b.on || a.best - b.best || byCodePoint(a.event, b.event))
    .filter(({ on }, at, all) => on !== all[at - 1]?.on);

/** Each link's `{entity, by}`. The entity is missing where the link is nobody's. */
export function attribution(model) {
  const mayShare =
    model.hasErasedPairs || Object.keys(model.perEntity).length + model.merges.size + model.apart.size > 0;
  const links = linksOf(model)
    .map((link) => described(model, link))
    .map((link, _, all) => {
      const { head, best, rows } = link;
      const isOnShared = mayShare && isShared(model, all, head);
      const isDisowned = mayShare && rows.some((row) => row.key === head && row.isDisowned);
      const isNobodys = isDisowned || (isOnShared && best < rankOf(model, head));
      return { ...link, isOnShared, entity: isNobodys ? undefined : model.mapping.get(head) };
    });
  function ownerOf({ head, on, isOnShared, entity }) {
    if (!isOnShared || !entity) return { entity, by: "own" };
    const signIns = signInsOn(model, links, head);
    const next = signIns.find((signIn) => signIn.on >= on);
    const previous = signIns.findLast((signIn) => signIn.on < on);
    const isNext = !previous || (next && next.on - on <= model.window);
    return isNext ? { entity: next.entity, by: "next" } : { entity: previous.entity, by: "previous" };
  }
  return new Map(links.map((link) => [link.link, ownerOf(link)]));
}
