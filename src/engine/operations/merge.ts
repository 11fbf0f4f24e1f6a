import type { Operation } from "../pipeline.js";
import { Session } from "../session.js";
import { decidePair } from "./pairs.js";
import type { OperationOptions } from "./subject.js";

/** Joins the entities of two identifiers, whatever the limits say, until `lift` takes it back. */
export const merge = (session: Session, one: string, other: string, { reason }: OperationOptions): Operation => ({
  kind: "merge",
  reason,
  plan: (base) => decidePair(session, base, "merge", [one, other]),
});
