# A small shop, with invented data. Try:
#   nexus run --incremental --until 2026-03-03    Monday's rows only
#   nexus run --incremental                       the rest
#   nexus lookup email:ada@example.com
#   nexus lookup card:7001 --at 2026-03-02
#   nexus explain user_id:u-100 user_id:u-101     Ada and Bo share a tablet, and stay two people
#   nexus doctor

priority: [user_id, email, phone, anonymous_id] # strongest first: the weakest link gives way to a limit
fail_if: { fused: 5, entity_size: 50, merged: 100 } # a run that goes past one of these commits nothing

identifiers:
  user_id: { max_per_entity: 1 } # two accounts are two people, whatever they share
  email: { blocked: ["noreply@*"] }
  phone: { country: US }
  card: { temporal: true } # a loyalty card changes hands, so it never links

sources:
  web:
    file: data/web-*.csv
    ingested_at: loaded_at
    occurred_at: ts
    identifiers: [anonymous_id, email, user_id]

  crm:
    file: data/crm-*.csv
    vintage: 2026-03-02 # an export has no load time, so it is dated as a whole
    identifiers:
      - email
      - phone
      - { column: company_domain, type: domain, entity: group }
    traits: [name]
    relationships: [{ type: membership, from: { entity: person }, to: { entity: group } }]

  cards:
    file: data/cards-*.csv
    ingested_at: loaded_at
    occurred_at: issued_on
    identifiers: [email, { column: card_no, type: card }]

facts:
  orders:
    file: data/orders-*.csv
    ingested_at: loaded_at
    occurred_at: ordered_at
    key: order_id
    revision: revision
    match: [email, { column: card_no, type: card }] # the first that resolves wins

traits:
  main_email: { from_identifier: email } # the address that was used last

metrics:
  lifetime_value: { fact: orders, sum: amount }
  order_count: { fact: orders, count: true }
