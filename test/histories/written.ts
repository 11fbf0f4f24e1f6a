// Histories that every run plays, in the form in which a failure prints one. `pick` may name its subject.

/** Part of the tour, so each emulator meets every kind of step. */
export const EVERY_KIND_OF_STEP = {
  limit: { user_id: 1 },
  depth: 1,
  steps: [
    { kind: "links", links: [["device:tablet", "user_id:ada"], ["user_id:cy"]], edge: "x", source: "app" },
    {
      kind: "visits",
      rows: [
        { user_id: "ada", email: " Ada@x.test", card: "c1", name: "Ada", on: 1 },
        { user_id: "bo", card: "c1", name: "Bo", on: 4, until: 6 },
      ],
    },
    { kind: "orders", rows: [{ id: "o1", card: "c1", on: 5 }, { id: "o2", email: "ada@x.test" }, { id: "o3" }, {}] },
    { kind: "run" },
    { kind: "visits", after: 600, rows: [{ device: "phone", user_id: "bo", email: "ada@x.test" }, { user_id: "di" }] },
    {
      kind: "orders",
      rows: [
        { id: "o1", amount: 1 },
        { id: "o3", seq: 2, gone: true },
      ],
    },
    { kind: "again", pick: 0, restamp: true },
    { kind: "links", links: [["user_id:ed"]], edge: "x", source: "app", late: 900 },
    { kind: "run" },
    { kind: "repair", pick: "app" },
    { kind: "split event", pick: "web:e4_0" },
    { kind: "split quarantined" },
    { kind: "split", pick: "user_id:ada", dryRun: true },
    { kind: "lift", pick: "web:e4_0" },
    { kind: "forget", pick: "email:ada@x.test" },
    { kind: "refresh", keepIds: true },
  ],
};

/** The steps that are about limits, on a tablet that three people share. Also part of the tour. */
export const SHARED_TABLET = {
  policy: { priority: ["user_id", "email"], perEntity: { user_id: 1, email: 1 }, trusted: "app", window: 1 },
  steps: [
    {
      kind: "browsing",
      rows: [
        { device: "tablet", name: "Early", on: 0 },
        { device: "tablet", user_id: "ada", on: 2 },
        { device: "tablet", name: "Ada", on: 3 },
        { device: "tablet", name: "Robert", on: 5 },
        { device: "tablet", user_id: "bo", card: "c1", on: 6 },
        { user_id: "ada", email: "home@x.test", on: 3 },
        { user_id: "ada", email: "ada@x.test", on: 4 },
      ],
    },
    { kind: "run" },
    // Cy had both first. That frees Ada's one place for an address, so her refused one gets in.
    { kind: "links", links: [["user_id:cy", "device:tablet"]], days: [1] },
    { kind: "rival", pick: "email:home@x.test", user: "cy" },
    { kind: "run" },
    { kind: "merge", pick: "user_id:ada user_id:bo" },
    { kind: "split pair", pick: "user_id:ada user_id:bo" },
    { kind: "split pair", pick: "device:tablet user_id:cy" },
    { kind: "lift pair", pick: "user_id:ada user_id:bo" },
    { kind: "reunion", on: 7 },
    { kind: "refresh", keepIds: true },
    { kind: "forget", pick: "user_id:bo" },
  ],
};
