import type { DateOrder } from "../../dialect.js";
import type { WideForm } from "../form.js";
import { type Defaults, type Description, type Find, firstText, firstTime, flatForm, textOrNull } from "./preset.js";

/** network_userid is left out: the collector sets it, and a server that relays events can send one for all its users. */
export const SNOWPLOW_DEFAULTS: Defaults = { identifiers: ["user_id", "domain_userid"], traits: [], membership: false };

export const SNOWPLOW_LOAD_STAMPS = ["load_tstamp"];

/** The atomic events table. */
export const snowplowForm = (find: Find, described: Description<string>, dateOrder: DateOrder | undefined): WideForm =>
  flatForm({
    eventId: firstText(find, "event_id"),
    eventName: firstText(find, "event_name", "event"),
    occurredAt: firstTime(find, dateOrder, "derived_tstamp", "collector_tstamp"),
    identifiers: described.identifiers.map((entry) => ({ ...entry, column: textOrNull(find(entry.column)) })),
    traits: described.traits.map((entry) => ({ ...entry, column: textOrNull(find(entry.column)) })),
    relationships: described.relationships,
  });
