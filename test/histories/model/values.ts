/** `type:value` as nexus keeps it, or nothing where the cell holds no identifier. */
export function clean(type: string, written?: string) {
  const value = written?.trim();
  if (!value || value.toLowerCase() === "null") return undefined;
  return `${type}:${type === "email" ? value.toLowerCase() : value}`;
}

export const typeOf = (identifier: string) => identifier.split(":")[0];
export const identifierIn = (key: string) => key.slice(key.indexOf(" ") + 1);
export const valueIn = (key: string) => key.split(":")[1];
export const isTemporal = (identifier: string) => typeOf(identifier) === "card";

export const WEB_IDENTIFIERS = ["device", "user_id", "email", "card"];
export const ORDER_MATCHES = ["user_id", "email", "card"];

/** It does not say whose a row is. */
export const isWeak = (identifier: string) => ["device", "card"].includes(typeOf(identifier));
