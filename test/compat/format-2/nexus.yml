# The config that wrote nexus.duckdb.gz. Later releases must go on from it as it stands.
incremental: true
priority: [user_id, contact_id, email, phone, anonymous_id]
fail_if: { fused: 20 }

identifiers:
  user_id: { max_per_entity: 1 }
  phone: { country: GB }
  card: { temporal: true }

matches:
  - { name: name_and_birth, same: [born], similar: [name] }

sources:
  web:
    table: web
    identifiers: [anonymous_id, email, user_id, card, { column: company, type: domain, entity: group }]
    traits: [name]
    relationships: [{ type: membership, from: { entity: person }, to: { entity: group } }]
  contacts:
    table: contacts
    key: id
    deleted: is_deleted
    identifiers: [{ column: id, type: contact_id }, email, phone]
    traits: [name, born]
  account_merges:
    table: account_merges
    trusted: true
  signups:
    file: signups-*.csv
    identifiers: [email, phone]

facts:
  orders:
    table: orders
    key: order_id
    revision: revision
    match: [email, card]
    personal: [address]

traits:
  name: { prefer: [contacts] }
  born: { type: date }
  main_email: { from_identifier: email }
metrics:
  lifetime_value: { fact: orders, sum: amount }
