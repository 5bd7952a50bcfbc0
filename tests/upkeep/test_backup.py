import stat
import zipfile

import pytest
from sqlalchemy import text

from herdline.domain.errors import ConflictError, InvalidError
from herdline.history.operations import backup
from herdline.service.access import all_tenants
from tests.rig import NOW_US, Rig, TestFarm, iso
from tests.upkeep.answers import answers, fill


def test_a_restored_backup_gives_the_same_answers(rig, tmp_path):
    farm, key = fill(rig)
    rows = backup.write(rig.pipeline.history, file := tmp_path / "herd.zip")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with Rig(tmp_path / "new") as new:
        assert backup.restore(new.pipeline.history, file) == rows
        all_tenants.rebuild(new.service)
        assert answers(TestFarm(new)) == answers(farm)
        assert new.service.authenticate(key).tenant == "default"
        assert new.farm("next").history.farm.id > farm.history.farm.id


def test_it_is_of_one_instant_while_writers_go_on(rig, farm, tmp_path):
    def write_meanwhile(task, done, total):
        if done == 3:
            farm.send(drain=False, weights=[{"animal": "late", "time": iso(NOW_US), "weight_kg": 500}])

    before = backup.write(rig.pipeline.history, tmp_path / "before.zip")
    assert backup.write(rig.pipeline.history, tmp_path / "during.zip", write_meanwhile) == before
    assert backup.write(rig.pipeline.history, tmp_path / "after.zip") > before


def test_nothing_is_overwritten_and_a_damaged_file_leaves_history_empty(rig, farm, tmp_path):
    farm.send(drain=False, weights=[{"animal": "a", "time": iso(NOW_US), "weight_kg": 500}])
    backup.write(rig.pipeline.history, file := tmp_path / "herd.zip")
    with pytest.raises(ConflictError, match="exists already"):
        backup.write(rig.pipeline.history, file)
    with pytest.raises(ConflictError, match="not empty"):
        backup.restore(rig.pipeline.history, file)
    whole = file.read_bytes()
    last = whole.rindex(b"PAR1")
    with Rig(tmp_path / "new") as new:
        for damaged in (whole[:last] + b"X" + whole[last + 1 :], whole[:-100], b"not a backup"):
            file.write_bytes(damaged)
            with pytest.raises(InvalidError, match="damaged"):
                backup.restore(new.pipeline.history, file)
            assert new.pipeline.history.farms() == []


def test_a_later_releases_history_and_backup_are_refused(rig, tmp_path):
    with zipfile.ZipFile(file := tmp_path / "later.zip", "w") as archive:
        archive.writestr("herdline-backup.json", '{"format": "9999", "rows": {}}')
    with pytest.raises(InvalidError, match="later Herdline"):
        backup.restore(rig.pipeline.history, file)
    with rig.pipeline.history.connect(write=True) as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InvalidError, match="later Herdline"):
        backup.write(rig.pipeline.history, tmp_path / "herd.zip")
