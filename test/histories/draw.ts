import fc from "fast-check";

/** The value about once in `times`, and else nothing. */
export const onceIn = (times: number, value = fc.constant<unknown>(true)) =>
  fc.oneof({ weight: times - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });

export const usually = (value) => fc.option(value, { nil: undefined, freq: 8 });
export const several = (item, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength, size: "max" });

/** A step names its subject by a number, which stays valid when earlier steps are shrunk away. */
export const anyPick = fc.nat(999);

/** A written history may give the subject itself. */
export function picked(candidates, pick: number | string = 0) {
  if (typeof pick === "number") return candidates[pick % candidates.length];
  if (!candidates.includes(pick)) throw new Error(`${pick} is not among ${candidates.join(", ")}`);
  return pick;
}
