// Invented data, as SELECTs over a range of row numbers: the same range always gives the same rows.

/** A repeatable number from 0 up to 1. */
const chance = (of, salt, steps = 2 ** 20) => `(hash(${of}, '${salt}') % ${steps}) / ${steps}`;

/** A few people are very active, and most are seen rarely. There must be far more steps than people. */
const somebody = (of, people) => `CAST(floor(${people} * pow(${chance(of, "who", 2 ** 32)}, 1.5)) AS BIGINT)`;

const moment = (n) => `TIMESTAMP '2020-01-01' + to_seconds(${n} * 2)`;

const longForm = (rows) => `
  SELECT
    md5('visit' || visit) AS event_id, md5('visit' || visit) AS edge_id, 'person' AS entity_type,
    identifier_type, identifier_value, 'visitor' AS role, ${moment("visit")} AS occurred_at, ${moment("visit")} AS _ingested_at
  FROM (${rows})`;

/** What each of 17 visits carries beside its cookie. That makes 25 rows, and then the pattern repeats. */
const VISITS = [
  "email",
  "",
  "user_id",
  "",
  "",
  "email",
  "",
  "email user_id",
  "",
  "",
  "email",
  "",
  "user_id",
  "",
  "email",
  "",
  "",
];
const ROWS = VISITS.flatMap((known, visit) =>
  `anonymous_id ${known}`
    .trim()
    .split(" ")
    .map((type) => ({ visit, type })),
);
const ofRow = (values) => `[${values.join(", ")}][n % ${ROWS.length} + 1]`;

const deviceOf = (owner) => `floor(${chance("visit", "device")} * (1 + ${owner} % 4))::INT`;

/** Two neighbours have five cookies between them on average. In some homes, the first of each is the same tablet. */
const sharedCookie = (share) => `
  CASE
    WHEN ${deviceOf("person")} = 0 AND ${chance("person // 2", "home")} < ${(5 * share) / (1 + share)} THEN 'tablet' || person // 2
    ELSE person || '.' || ${deviceOf("person")}
  END`;

/**
 * Long-form rows of a history of `size`. A person has up to four cookies and two addresses, and one visit in 500 is
 * made on a neighbour's device. Past the history, a fifth more people turn up. With `shared`, that share of the cookies
 * is used by two people instead, each as often, and no other is borrowed.
 */
export const visits = (from, to, size, shared = 0) =>
  longForm(`
    SELECT
      visit, identifier_type,
      CASE identifier_type
        WHEN 'email' THEN 'shopper' || person || '.' || floor(${chance("visit", "address")} * (1 + person % 2))::INT || '@example.com'
        WHEN 'user_id' THEN 'u' || person
        ELSE md5('cookie' || ${shared > 0 ? sharedCookie(shared) : `owner || '.' || ${deviceOf("owner")}`})
      END AS identifier_value
    FROM (
      SELECT
        n // ${ROWS.length} * ${VISITS.length} + ${ofRow(ROWS.map(({ visit }) => visit))} AS visit,
        ${ofRow(ROWS.map(({ type }) => `'${type}'`))} AS identifier_type,
        ${somebody("visit", `CASE WHEN n < ${size} THEN ${size / 15} ELSE ${size / 12.5} END`)} AS person,
        person + (${chance("visit", "borrowed")} < 0.002)::INT AS owner
      FROM range(${from}, ${to}) AS numbers(n)
    )`);

/** The same visits, with a column for each type. */
export const inWideForm = (rows) => `
  SELECT
    event_id, ${["anonymous_id", "email", "user_id"].map((type) => `max(identifier_value) FILTER (identifier_type = '${type}') AS ${type}`).join(", ")},
    occurred_at, _ingested_at
  FROM (${rows})
  GROUP BY event_id, occurred_at, _ingested_at
  ORDER BY _ingested_at`;

const pairs = (size, cookie) =>
  longForm(`
    SELECT n // 2 AS visit, 'anonymous_id' AS identifier_type, md5('cookie' || (${cookie})) AS identifier_value
    FROM range(${size}) AS numbers(n)`);

/** `size` rows that make one entity: each visit shares a cookie with the next, or all share the same one. */
export const chain = (size) => pairs(size, "(n + 1) // 2");
export const hub = (size) => pairs(size, "n * (n % 2)");

/** Each user signs in on a phone of their own, and then on the one kiosk. */
export const kiosk = (from, to) =>
  longForm(`
    SELECT
      n // 2 AS visit, ['user_id', 'anonymous_id'][n % 2 + 1] AS identifier_type,
      CASE n % 4 WHEN 1 THEN 'phone' || n // 4 WHEN 3 THEN 'kiosk' ELSE 'u' || n // 4 END AS identifier_value
    FROM range(${from * 4}, ${to * 4}) AS numbers(n)`);

const customersFor = (size) => Math.ceil(size / 50);

export const customers = (size) => `
  SELECT 'u' || n AS user_id, 'shopper' || n || '@example.com' AS email, ${moment("n")} AS _ingested_at
  FROM range(${customersFor(size)}) AS numbers(n)`;

/** Past the first `size` rows, one in five corrects an order from anywhere in them. One order in 20 is a stranger's. */
export const orders = (from, to, size) => `
  SELECT
    'order-' || number AS order_id, CASE WHEN number = n THEN 1 ELSE n END AS revision,
    CAST(${chance("n", "amount")} * 500 AS DECIMAL(10, 2)) AS amount,
    CASE WHEN number % 2 = 0 THEN 'u' || person END AS user_id,
    CASE WHEN number % 20 = 1 THEN 'stranger' ELSE 'shopper' END || person || '@example.com' AS email,
    ${moment("number")} AS ordered_at, ${moment("n")} AS _ingested_at
  FROM (
    SELECT
      n, CASE WHEN n >= ${size} AND n % 5 = 0 THEN CAST(hash(n) % ${size} AS BIGINT) ELSE n END AS number,
      ${somebody("number", customersFor(size))} AS person
    FROM range(${from}, ${to}) AS numbers(n)
  )`;

/** Two neighbouring records are one person, by their address. */
export const contacts = (from, to, at = "n") => `
  SELECT 'c' || n AS id, 'shopper' || n // 2 || '@example.com' AS email, 'free' AS plan, ${moment(at)} AS _ingested_at
  FROM range(${from}, ${to}) AS numbers(n)`;

/** Each gives a record from anywhere in the first `size` an address of its own, which splits its entity. */
export const correctedContacts = (from, to, size, at) => `
  SELECT 'c' || n * 7919 % ${size} AS id, 'moved' || n || '@example.com' AS email, 'pro' AS plan, ${moment(at)} AS _ingested_at
  FROM range(${from}, ${to}) AS numbers(n)`;

/** One of `many` made-up words, of which the first are the commonest. */
const wordFor = (salt, many, syllables) => {
  const number = `CAST(floor(${many} * pow(${chance("person", salt)}, 2)) AS BIGINT)`;
  const letter = (letters, place) =>
    `'${letters}'[CAST(hash(${number}, '${salt}${place}') % ${letters.length} AS INTEGER) + 1]`;
  return Array.from({ length: syllables * 2 }, (_, place) =>
    letter(place % 2 ? "aeiou" : "bcdfghjklmnprstvwz", place),
  ).join(" || ");
};

/** In a person's further records, one value in ten has a wrong character, and one in 30 is missing. */
const mistyped = (column, character) => {
  const at = `CAST(hash(n, 'at ${column}') % length(${column}) AS INTEGER)`;
  return `
    CASE
      WHEN n = person OR ${chance("n", column)} > 0.133 THEN ${column}
      WHEN ${chance("n", column)} > 0.033 THEN ${column}[:${at}] || '${character}' || ${column}[${at} + 2:]
    END AS ${column}`;
};

/** Four records in ten are of somebody from among the first `size`. `person` says who each really is. */
export const people = (from, to, size) => `
  SELECT
    'r' || n AS id, person, ${["first", "last", "street"].map((name) => mistyped(`${name}_name`, "e")).join()},
    ${mistyped("born", "1")}, ${mistyped("postcode", "1")}, ${moment("n")} AS _ingested_at
  FROM (
    SELECT
      n, person, ${wordFor("first", 2000, 3)} AS first_name, ${wordFor("last", 50000, 4)} AS last_name,
      (1 + hash(person, 'house') % 120) || ' ' || ${wordFor("street", 20000, 3)} || ' road' AS street_name,
      strftime(DATE '1940-01-01' + CAST(hash(person, 'born') % 25000 AS INTEGER), '%Y%m%d') AS born,
      CAST(10000 + hash(person, 'postcode') % 9000 AS TEXT) AS postcode
    FROM (
      SELECT n, CASE WHEN n % 5 < 3 THEN n ELSE CAST(hash(n) % ${size} // 5 * 5 + hash(n, 'of') % 3 AS BIGINT) END AS person
      FROM range(${from}, ${to}) AS numbers(n)
    )
  )`;

/** Wide rows with two traits, by people whom `orders` knows. Past the history, a fifth more turn up. */
export const wideVisits = (from, to, size) => `
  SELECT
    md5('visit' || n) AS event_id, md5(person || '.' || floor(${chance("n", "device")} * (1 + person % 4))) AS anonymous_id,
    CASE WHEN n % 10 < 3 THEN 'shopper' || person || '@example.com' END AS email,
    CASE WHEN n % 5 = 2 THEN 'u' || person END AS user_id,
    CASE WHEN n % 5 = 2 THEN ['free', 'pro', 'team'][n % 3 + 1] END AS plan, 'campaign' || n % 50 AS campaign,
    ${moment("n")} AS occurred_at, ${moment("n")} AS _ingested_at
  FROM (
    SELECT n, ${somebody("n", `(CASE WHEN n < ${size} THEN ${size / 10} ELSE ${size * 0.12} END)`)} AS person
    FROM range(${from}, ${to}) AS numbers(n)
  )`;
