"""Encrypting the webhook secrets that an earlier release stored as they were."""

from herdline.history.operations.stored_secrets import encrypt_plain
from herdline.worker.chore import Chore

CHORE = Chore(lambda service, _: encrypt_plain(service.pipeline.history, service.settings), every_s=900)
