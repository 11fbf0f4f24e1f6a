import { mostlyFit, type SampledColumn, slugOf } from "./sample.js";

// What one column is, by its name and values. Only names known to be the row's own person's link: any other may be a stranger's.

export interface Guess {
  readonly column: SampledColumn;
  readonly kind: "email" | "phone" | "account" | "cookie" | "group";
  readonly type: string;
  /** The word for whose it is, such as `customer`. */
  readonly party?: string | undefined;
  readonly role?: string | undefined;
  readonly doubt?: string | undefined;
  /** Offered in a comment only. */
  readonly off?: boolean;
}

const oneOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;
const wordIn = (words: string): RegExp => new RegExp(`(?:^|_)${oneOf(words)}(?:[_0-9]|$)`);

/** Where a row names several, the first is taken for the one that it is about. */
export const PARTIES =
  "customer contact member subscriber lead patient student donor guest buyer person employee profile user".split(" ");
const PARTY = oneOf(`${PARTIES.join(" ")} cust`);
const ID = oneOf("id uuid guid number num no key");

const EMAIL_WORDS = oneOf("email emailaddress mail correo courriel");
const PHONE_WORDS = oneOf(
  "phone phonenumber telephone tel mobile cell cellphone msisdn telefon telefono teléfono téléphone whatsapp",
);
/** Words that leave an address its owner's. */
const OWN = new RegExp(
  `^${oneOf(String.raw`${EMAIL_WORDS} ${PHONE_WORDS} address addr adresse number num no id primary
  main personal private work home billing login username context traits properties property normalized lower clean raw your electronico electrónico`)}$`,
);
/** `email_2` is one person's second address, but `guest_2_email` is a second person's. */
const FURTHER = /^(\d+|secondary|alt|alternate|alternative)$/;
const ENCODING = /(?<![a-z])(hashed|hash|sha_?\d*|md5|e_?164)(?![a-z])/g;
const OTHERS =
  wordIn(`gift recipient sender to from cc bcc referrer referred referral referring friend invited inviter invitee owner agent
  assignee assigned manager rep by parent guardian spouse partner emergency seller vendor driver author admin approver host shipping delivery`);
/** Systems that name their ids after themselves. */
const SYSTEM = oneOf(
  "external ext crm app internal legacy stripe shopify hubspot salesforce sf intercom zendesk klaviyo braze firebase auth0 okta context properties traits",
);

const ACCOUNT = new RegExp(`^(?:(.+)_)?(${PARTY})_?${ID}$`);
const PERSONAL_NUMBER = /^(uid|ssn|soc_sec_id|social_security_(number|no)|(national|passport|loyalty)_(id|number|no))$/;
const COOKIE = new RegExp(
  `^(?:(.+)_)?(${oneOf("anonymous_?id anon_id cookie(?:_?id)? visitor_?id client_?id user_pseudo_id domain_userid network_userid td_global_id distinct_id device_?id advertising_id idfa idfv gaid fbp")})$`,
);
const TRACKER = new RegExp(
  `^${oneOf(`${SYSTEM} ga ga4 td segment rudder amplitude mixpanel full first_party context_device`)}$`,
);
const GROUP = new RegExp(
  `^(${oneOf("company organization organisation org account group")}_${ID}|((company|email|org|account)_)?domain(_name)?)$`,
);

const ADDRESS = /^[^\s@<>,;]+@[^\s@<>,;]+\.[^\s@<>,;]+$/;
const DIALLED = /^\+?[\s().\-/]*(\d[\s().\-/]*){7,15}((x|ext\.?) ?\d+)?$/i;
const DIGEST = /^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$/i;
/** Ids of messages and meetings are spelt like addresses. */
const NOT_AN_ADDRESS = wordIn("message messageid msg thread ical uid references in_reply_to event session order");
const SHARED_PHONE = wordIn("home work office company business store shop branch support fax");
const ENDS_AS_ADDRESS = new RegExp(`(^|_)(${EMAIL_WORDS}|${PHONE_WORDS})(_(address|number))?(_?\\d+)?$`);
const FLAG = wordIn("is has accepts allow can do verified");

const partyOf = (word: string): string => (word === "cust" ? "customer" : word);

const otherParty = (column: SampledColumn): string =>
  `${column.name} may be another person's, so its role keeps it apart. If it is the same person's, remove the role.`;

function contact(column: SampledColumn, kind: "email" | "phone", type: string = kind): Guess {
  const words = (column.slug.replace(ENCODING, "").match(/[^\d_]+|\d+/g) ?? []).filter((word) => !OWN.test(word));
  const [first = ""] = words;
  if (column.slug !== "" && words.every((word) => FURTHER.test(word))) return { column, kind, type };
  if (words.length === 1 && PARTIES.includes(partyOf(first))) return { column, kind, type, party: partyOf(first) };
  return { column, kind, type, role: words.join("_") || "other", doubt: otherParty(column) };
}

function asContact(column: SampledColumn): Guess | undefined {
  const { slug, name, values, kind } = column;
  const byNameAlone = values.length === 0 && kind === "text" && ENDS_AS_ADDRESS.test(slug) && !FLAG.test(slug);
  if (wordIn(EMAIL_WORDS).test(slug)) {
    if (mostlyFit(column, DIGEST)) return contact(column, "email", "email_hash");
    if (byNameAlone || mostlyFit(column, ADDRESS)) return contact(column, "email");
    if (!mostlyFit(column, /@/, 0.1)) return undefined;
    const doubt = `${name} is left out, since many of its values are not one bare address. Clean them with a query: first.`;
    return { ...contact(column, "email"), off: true, doubt };
  }
  if (mostlyFit(column, ADDRESS) && !NOT_AN_ADDRESS.test(slug)) return contact(column, "email");
  if (!wordIn(PHONE_WORDS).test(slug) || slug.endsWith("_id") || !(byNameAlone || mostlyFit(column, DIALLED)))
    return undefined;
  if (mostlyFit(column, /^\d{4}-\d\d-\d\d/)) return undefined;
  const guess = contact(column, "phone");
  return SHARED_PHONE.test(slug)
    ? { ...guess, off: true, doubt: `${name} is left out, since several people often share such a number.` }
    : guess;
}

function asId(column: SampledColumn): Guess | undefined {
  const { slug, name } = column;
  if (PERSONAL_NUMBER.test(slug)) return { column, kind: "account", type: slug };
  const cookie = COOKIE.exec(slug);
  const [, prefix, party] = cookie ?? ACCOUNT.exec(slug) ?? [];
  if (party === undefined) return undefined;
  const guess: Guess = cookie
    ? { column, kind: "cookie", type: slug }
    : { column, kind: "account", type: slug, party: partyOf(party) };
  if (prefix === undefined) return cookie ? guess : { ...guess, type: slug.replace(/(?<!_)id$/, "_id") };
  if (TRACKER.test(prefix)) return guess;
  if (!OTHERS.test(prefix))
    return { ...guess, off: true, doubt: `${name} is left out, since its name does not say whose it is.` };
  return { ...guess, type: slug.slice(prefix.length + 1), party: undefined, role: prefix, doubt: otherParty(column) };
}

/** `source` is the table's or file's name: the bare `id` of `customers` is a customer id. */
export function recognize(column: SampledColumn, source: string): Guess | undefined {
  const { slug, name, kind } = column;
  if (kind !== "text" && kind !== "integer" && kind !== "decimal") return undefined;
  if (GROUP.test(slug)) {
    const doubt = `${name} may name a company, and never a person. Turn it on to resolve companies too.`;
    return { column, kind: "group", type: slug.includes("domain") ? "domain" : slug, off: true, doubt };
  }
  const party = slug === "id" ? new RegExp(`(?:^|_)(${PARTY})s?(_\\d+)*$`).exec(source)?.[1] : undefined;
  if (party === undefined) return asId(column) ?? asContact(column);
  const doubt = `${name} is taken for a ${party}'s id, from the name ${source}.`;
  return { column, kind: "account", type: `${party}_id`, party: partyOf(party), doubt };
}

/** What the values of a type stand for, from the strongest evidence of one person to the weakest. */
export const MEANINGS = ["account", "contact", "address", "phone", "unknown", "device", "event"] as const;
export type Meaning = (typeof MEANINGS)[number];

/** A CRM, a mailing list or a till often holds one person twice. */
const RECORD = wordIn(`contact contactid lead leadid subscriber guest profile donor loyalty legacy crm
  stripe shopify hubspot salesforce sf intercom zendesk klaviyo braze`);
const LOGIN = /^(user|customer|member|account|login|username|user_name|external_id)$/;
const DEVICE = wordIn("device cookie browser anon anonymous visitor fingerprint");
const PASSING = wordIn("session sessionid visit event request message order transaction ticket click gclid fbclid ip");

/** By its name alone, since a long-form source or a config gives no more. */
export function meaningOf(type: string): Meaning {
  const slug = slugOf(type);
  if (COOKIE.test(slug)) return "device";
  if (wordIn(EMAIL_WORDS).test(slug) || /(^|_)domain(_name)?$/.test(slug)) return "address";
  if (RECORD.test(slug) && !wordIn(PHONE_WORDS).test(slug)) return "contact";
  if (DEVICE.test(slug)) return "device";
  if ([ACCOUNT, PERSONAL_NUMBER, GROUP, LOGIN].some((pattern) => pattern.test(slug))) return "account";
  if (wordIn(PHONE_WORDS).test(slug)) return "phone";
  return PASSING.test(slug) ? "event" : "unknown";
}
