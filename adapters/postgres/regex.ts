import { quoteText } from "./quote.js";

/** A pattern as a literal. Only on Postgres would a dot match a line break. */
export const pattern = (written: string): string =>
  quoteText(written.replace(/\\.|\[\^?\]?(\\.|[^\]])*\]|\./gs, (token) => (token === "." ? "[^\\n]" : token)));
