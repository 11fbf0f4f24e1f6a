import { isUtf8 } from "node:buffer";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** The encoding that a file's first bytes show: by its byte order mark, or by the zero bytes of UTF-16. */
export function evidentEncoding(bytes: Uint8Array): string | undefined {
  const head = bytes.subarray(0, 1024);
  const lead = head.reduce((sum, byte, index) => (byte === 0 ? sum + (index % 2 ? 1 : -1) : sum), 0);
  const unmarked = Math.abs(lead) * 16 <= head.length ? undefined : lead > 0 ? "utf-16le" : "utf-16be";
  return getBOMEncoding(head) ?? unmarked;
}

/** A fixed rule, since a statistical detector takes a short Windows-1252 file for Latin-2. */
export const assumedEncoding = (bytes: Uint8Array): string => (isUtf8(bytes) ? "utf-8" : "windows-1252");

/** A small whole file as text, without its byte order mark. */
export const decodeText = (bytes: Uint8Array): string =>
  legacyHookDecode(bytes, evidentEncoding(bytes) ?? assumedEncoding(bytes));
