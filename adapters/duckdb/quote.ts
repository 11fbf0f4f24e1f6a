export { quoteName } from "../quote.js";

export const quoteText = (text: string): string => `'${text.replaceAll("'", "''")}'`;
