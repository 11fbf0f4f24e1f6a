// Whose a link's rows are, where its members can be in different entities.
import { byStrength, earliest, linksOf, rankOf } from "./strength.js";

/** A forget took from the link a member of a stronger rank than any that is left. */
const isBereft = (model, { link, head }) =>
  model.sightings.some(
    (row) => row.link === link && row.lost.some((key: string) => rankOf(model, key) < rankOf(model, head)),
  );

/** It was refused, or it has both a sign-in and a link whose stronger member is forgotten. */
const isShared = (model, links, key: string) =>
  model.refused.some(({ weak }) => weak === key) ||
  (links.some(({ others }) => others.includes(key)) &&
    links.some((link) => link.head === key && isBereft(model, link)));

/** In the order of time, and of several at one moment the strongest. One by somebody forgotten has no `entity`. */
const signInsOn = (model, links, key: string) =>
  links
    .filter(({ head, others, isNobodys }) => others.includes(key) || (head === key && isNobodys))
    .sort((a, b) => a.on - b.on || a.isNobodys - b.isNobodys || byStrength(model, a.head, b.head))
    .filter(({ on }, at, all) => on !== all[at - 1]?.on);

/** Each link's `{entity, by}`. The entity is missing where the link is nobody's. */
export function attribution(model) {
  const mayShare = Object.keys(model.perEntity).length + model.merges.size + model.apart.size > 0;
  const links = linksOf(model).map((link, _, all) => {
    const isOnShared = mayShare && isShared(model, all, link.head);
    const isNobodys = isOnShared && isBereft(model, link);
    const entity = isNobodys ? undefined : model.mapping.get(link.head);
    return { ...link, on: earliest(link.rows), isOnShared, isNobodys, entity };
  });
  function ownerOf({ head, on, isOnShared, isNobodys, entity }) {
    if (!isOnShared || isNobodys) return { entity, by: "own" };
    const signIns = signInsOn(model, links, head);
    const next = signIns.find((signIn) => signIn.on >= on);
    const previous = signIns.findLast((signIn) => signIn.on < on);
    const isNext = !previous || (next && next.on - on <= model.window);
    return isNext ? { entity: next.entity, by: "next" } : { entity: previous.entity, by: "previous" };
  }
  return new Map(links.map((link) => [link.link, ownerOf(link)]));
}
