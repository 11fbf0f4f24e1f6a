/** As standard SQL quotes a name. BigQuery has its own way. */
export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
