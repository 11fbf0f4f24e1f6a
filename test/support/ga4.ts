import { microsOf } from "../../sql/stamp.js";
import { day } from "./project.js";

export const GA4_COLUMNS = {
  event_timestamp: "integer",
  event_name: "text",
  user_pseudo_id: "text",
  user_id: "text",
} as const;

export const ga4Event = (n: number, user_pseudo_id: string | null, user_id: string | null = null, more = {}) => ({
  event_timestamp: microsOf(day(n, "12:00:00")),
  event_name: "page_view",
  user_pseudo_id,
  user_id,
  ...more,
});
