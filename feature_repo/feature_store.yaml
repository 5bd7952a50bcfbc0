# The embedded profile. Export HERDLINE_DATA_DIR, then run `feast apply` here once.
project: herdline
provider: local
registry: ${HERDLINE_DATA_DIR}/feast/registry.db
online_store:
  type: sqlite
  path: ${HERDLINE_DATA_DIR}/feast/online.db
offline_store:
  type: herdline.feast_plugin.offline_store.HerdlineOfflineStore
entity_key_serialization_version: 3
