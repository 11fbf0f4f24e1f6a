# A copy of a Google Analytics 4 export, with invented data. Try:
#   nexus run --incremental
#   nexus lookup user_id:u-100
# On BigQuery, write `dataset: analytics_123456789` in place of `file:`.

sources:
  site: { preset: ga4, file: events.csv }
