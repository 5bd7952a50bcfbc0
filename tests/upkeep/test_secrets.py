"""Webhook secrets are in no file but as ciphertext, and a receiver can check posts whatever happens to the key."""

import io
import threading
import zipfile
from contextlib import closing

import pyarrow.parquet as pq
import pytest
from sqlalchemy import select
from standardwebhooks import Webhook

from herdline.domain.errors import InvalidError, UnavailableError
from herdline.domain.time import DAY_US, MINUTE_US
from herdline.history.alerts.outbox import webhooks
from herdline.history.database import History
from herdline.runtime import encryption
from herdline.runtime.settings import Settings, load_settings
from herdline.worker.chores import plain_secrets
from herdline.worker.chores import webhooks as delivery
from tests.alerts.receiver import receiving
from tests.releases.release import Release
from tests.rig import NOW_US, Rig, TestFarm, iso
from tests.upkeep.test_doctor import run  # noqa: F401

# ruff: noqa: F811
OLD, NEW = "o" * 32, "n" * 32


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


def hook_with_an_alert(folder, receiver, **settings):
    with Rig(folder, webhook_allowed_networks="127.0.0.1", **settings) as rig:
        farm = rig.farm()
        secret = farm.call("Alerts.CreateWebhook", url=receiver.url).secret
        times = (iso(NOW_US - minutes * MINUTE_US) for minutes in range(10, 130, 10))
        farm.send(climate=[{"barn": "b", "time": time, "co2_ppm": 6000} for time in times])
    return secret


def deliver(folder, days=0, **settings):
    """Gives the webhook's last error."""
    with Rig(folder, NOW_US + days * DAY_US, webhook_allowed_networks="127.0.0.1", **settings) as rig:
        delivery.run(rig.service, threading.Event())
        return TestFarm(rig).call("Alerts.ListWebhooks").webhooks[0].last_error


def stored_secret(folder):
    with closing(History(Settings(data_dir=folder).history_url)) as history, history.connect() as connection:
        return connection.scalar(select(webhooks.c.secret))


def holds(folder, text):
    return any(text.encode() in path.read_bytes() for path in folder.glob("history.db*"))


def backed_up(path):
    with zipfile.ZipFile(path) as archive:
        tables = (pq.read_table(io.BytesIO(archive.read(n))) for n in archive.namelist() if "/" in n)
        return repr([table.to_pylist() for table in tables]) + archive.read("herdline-backup.json").decode()


def test_by_default_neither_history_nor_a_backup_has_the_secret_or_the_key(run, receiver, tmp_path):
    data, file = tmp_path / "data", tmp_path / "herd.zip"
    secret = hook_with_an_alert(data, receiver)
    key = (data / "encryption.key").read_text().strip()
    assert (data / "encryption.key").stat().st_mode & 0o077 == 0
    assert "encryption.key" in run("backup", file).output
    assert holds(data, receiver.url) and receiver.url in backed_up(file)
    assert not any(holds(data, text) or text in backed_up(file) for text in (secret, key))

    assert run("restore", file, data_dir=tmp_path / "beside").exit_code == 0
    (data / "encryption.key").unlink()
    assert deliver(tmp_path / "beside") == ""
    assert Webhook(secret).verify(*receiver.posts[0])


def test_a_restore_without_the_key_says_so_and_delivers_once_it_is_given(run, receiver, tmp_path):
    secret = hook_with_an_alert(tmp_path / "data", receiver)
    run("backup", tmp_path / "herd.zip")
    kept, far = (tmp_path / "data/encryption.key").rename(tmp_path / "kept.key"), tmp_path / "far"

    restored = run("restore", tmp_path / "herd.zip", data_dir=far)
    assert (restored.exit_code, "herdline reencrypt --key-file" in restored.output) == (0, True)
    assert [run(command, data_dir=far).exit_code for command in ("doctor", "reencrypt")] == [1, 1]
    assert "does not have" in deliver(far) and not receiver.posts

    assert run("reencrypt", "--key-file", kept, data_dir=far).exit_code == 0
    assert (run("doctor", data_dir=far).exit_code, deliver(far, days=1)) == (0, "")
    assert Webhook(secret).verify(*receiver.posts[0])


def test_after_a_change_of_key_only_the_new_one_reads_the_secret(run, receiver, tmp_path):
    data = tmp_path / "data"
    secret = hook_with_an_alert(data, receiver, encryption_key=OLD)
    before = stored_secret(data)
    assert run("reencrypt", encryption_key=f"{NEW},{OLD}").exit_code == 0
    assert not holds(data, before)
    with pytest.raises(UnavailableError):
        encryption.decrypt(Settings(data_dir=data, encryption_key=OLD), stored_secret(data))
    assert deliver(data, encryption_key=NEW) == ""
    assert Webhook(secret).verify(*receiver.posts[0])


def test_the_secret_of_release_0_1_0_is_encrypted_in_place_and_when_restored(run, tmp_path):
    release = Release(tmp_path / "release")
    data, restored = release.folder / "data", tmp_path / "restored"
    secret = stored_secret(data)
    assert secret.startswith("whsec_") and holds(data, secret)
    with Rig(data, release.now_us) as rig:
        plain_secrets.CHORE.run(rig.service, threading.Event())
        assert not holds(data, secret)
    assert run("restore", release.folder / "backup.zip", data_dir=restored).exit_code == 0
    assert not holds(restored, secret)
    for folder in (data, restored):
        assert encryption.decrypt(Settings(data_dir=folder), stored_secret(folder)) == secret


def test_a_cluster_with_no_key_stores_no_secret_and_a_short_key_is_refused(tmp_path):
    with pytest.raises(UnavailableError, match="HERDLINE_ENCRYPTION_KEY"):
        encryption.encrypt(Settings(profile="cluster", data_dir=tmp_path), "whsec_a")
    with pytest.raises(InvalidError, match="32 random characters"):
        load_settings(encryption_key=f"{NEW},hunter2")
