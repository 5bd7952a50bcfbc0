# The cluster profile: `feast -f feature_store.cluster.yaml apply`.
# FEAST_REDIS is Feast's form of HERDLINE_REDIS_URL, as in `redis:6379,password=...,ssl=true`.
# Historical features and farms' own features come from history, at HERDLINE_DATABASE_URL.
project: herdline
provider: local
registry: ${HERDLINE_DATA_DIR}/feast/registry.db
online_store:
  type: redis
  connection_string: ${FEAST_REDIS}
offline_store:
  type: herdline.feast_plugin.offline_store.HerdlineOfflineStore
entity_key_serialization_version: 3
