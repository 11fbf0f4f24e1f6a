// Parts of a dialect's `lexicon`. What is left open runs to the end of the text, so that no pattern backtracks.

export const lineComment = (start: string): string => `${start}[^\\r\\n]*`;

export const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;

/** A doubled quote needs no rule: it reads as two quoted texts. */
export const between = (quote: string): string => `${quote}[^]*?(?:${quote}|$)`;

export const withEscapes = (quote: string): string => String.raw`${quote}(?:\\[^]?|[^\\])*?(?:${quote}|$)`;

/** DuckDB's too. */
export const POSTGRES_LEXICON = {
  comment: [lineComment("--"), BLOCK_COMMENT].join("|"),
  quoted: [between("'"), between('"'), `[eE]${withEscapes("'")}`, String.raw`(?<tag>\$\w*\$)[^]*?(?:\k<tag>|$)`].join(
    "|",
  ),
};
