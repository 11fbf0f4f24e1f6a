import { COUNTRIES } from "./countries.js";

/** How numbers are dialled under one calling code. */
export interface Plan {
  readonly code: string;
  /** Patterns for what is dialled before a national number, if anything, and before another country's code. */
  readonly trunk: string | undefined;
  readonly exit: string;
  /** In digits, without the code and the trunk. */
  readonly usualLength: number;
  readonly lengths: readonly number[];
  /** ISO codes and English names, in the letters a to z. */
  readonly countries: readonly string[];
}

/** Belarus and Lithuania each have two. */
const TRUNKS: Readonly<Record<string, string>> = { "370": "[08]", "375": "(80?|0)" };

const OTHER_NAMES: Readonly<Record<string, readonly string[]>> = {
  "1": ["usa", "unitedstatesofamerica"],
  "44": ["uk", "greatbritain"],
  "90": ["turkey"],
  "420": ["czechrepublic"],
  "852": ["hongkong"],
  "971": ["uae"],
};

export const PLANS: readonly Plan[] = COUNTRIES.trim()
  .split("\n")
  .map((line) => {
    const [code = "", trunk, exit = "", usualLength, lengths = "", countries] = line.split(" ");
    return {
      code,
      trunk: TRUNKS[code] ?? (trunk === "-" ? undefined : trunk),
      exit,
      usualLength: Number(usualLength),
      // A few Canadian service numbers have 7 digits, but most such are local numbers that every area has.
      lengths: code === "1" ? [10] : lengths.split(",").map(Number),
      countries: [...(countries?.split(",") ?? []), ...(OTHER_NAMES[code] ?? [])],
    };
  });

export const callingCodeOf = (country: string): string | undefined =>
  PLANS.find(({ countries }) => countries.includes(country.toLowerCase().replace(/[^a-z]/g, "")))?.code;
