"""Herdline's entities and feature views, for the stock `feast` command and SDK."""

from herdline.feature_store.definitions import definitions
from herdline.runtime.settings import Settings

# `feast apply` finds only names at the top of a module.
globals().update(definitions(Settings().data_dir))
