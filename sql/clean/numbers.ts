import type { Rewrite } from "../dialect.js";

// What spreadsheets and floats do to whole numbers. It is part of cleaning version 2.

/** A whole number with all its digits. `1.000` may be one or a thousand, so it stays as it is. */
export const TO_WHOLE_NUMBER: readonly Rewrite[] = [
  ['^="([^"]*)"$', "\\1"],
  ["^'([0-9]+)$", "\\1"],
  ["^([0-9]+)[.,]00?$|^([0-9]+)[.]0000+$|^([0-9]{4,})[.]000$", "\\1\\2\\3"],
  ["^([1-9][0-9]{0,2}),([0-9]{3})(,([0-9]{3}))?(,([0-9]{3}))?(,([0-9]{3}))?([.]0+)?$", "\\1\\2\\4\\6\\8"],
  ...Array.from({ length: 14 }, (_, n): Rewrite => [`^([1-9])[.]([0-9]{${n + 1}})0*[eE][+]?0*${n + 1}$`, "\\1\\2"]),
];
/** What is left in scientific form has lost digits. `12e3` is likelier to be a code. */
export const ROUNDED = "[+]?[1-9]([.,][0-9]+[eE][+]?|[eE][+])[0-9]+";
export const WRAPPED = "[='].*|[0-9]+[.,][-+.,0-9eE]*";
