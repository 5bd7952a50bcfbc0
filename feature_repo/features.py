"""Herdline's entities and feature views, for the stock `feast` command and SDK."""

from herdline.feast_plugin.repository import objects
from herdline.runtime.settings import Settings

# `feast apply` finds only names at the top of a module.
globals().update(objects(Settings()))
