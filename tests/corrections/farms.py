"""Short ways to fill a farm, correct it, and see all that it then says."""

import numpy as np
import polars as pl
import pytest

from herdline.domain.kinds import KINDS
from herdline.domain.time import HOUR_US, SECOND_US
from herdline.features.views import VIEWS
from herdline.models.family import all_families
from herdline.service.readings import exports, stored_readings
from herdline.wire.times import stamp
from tests.pipeline.test_equivalence import outcome
from tests.rig import NOW_US, iso


def ago(hours):
    return iso(NOW_US - round(hours * HOUR_US))


def at(hours_ago):
    return stamp(NOW_US - round(hours_ago * HOUR_US))


def import_rows(farm, rows, name="file.csv", drain=True, **options):
    encoded = pl.DataFrame(rows, infer_schema_length=None).write_csv().encode()
    result = farm.call("Imports.ImportFile", name=name, encoded=encoded, **options)
    assert not result.rejects
    if drain:
        farm.drain()
    return result


def correct(farm, method, **fields):
    result = farm.call(f"Corrections.{method}", **fields)
    farm.drain()
    return result


def undo(farm, number=0, **fields):
    return correct(farm, "UndoImport", number=number, **fields)


def stored(farm, kind, *columns):
    """A kind's readings as sorted tuples: of these columns, or of all."""
    with farm.history.read() as tx:
        table = pl.concat(part for part, _ in stored_readings.every(tx, KINDS[kind]))
    return sorted(table.select(columns or pl.all()).rows(), key=repr)


def samples(animal, seconds_ago, seconds, seed):
    """Rows of acceleration at 10 Hz."""
    time_us = NOW_US - seconds_ago * SECOND_US + np.arange(10 * seconds) * 100_000
    g = np.random.default_rng(seed).normal(0.5, 0.02 if seed % 2 else 0.4, (3, len(time_us))).round(3)
    time = pl.Series(time_us).cast(pl.Datetime("us", "UTC")).dt.to_string("%FT%T%.3fZ")
    return {"animal": [animal] * len(time), "time": time, "x_g": g[0], "y_g": g[1], "z_g": g[2]}


def block(rows):
    """The same samples, as a collar sends them."""
    axes = {axis: rows[axis].tolist() for axis in ("x_g", "y_g", "z_g")}
    return {"animal": rows["animal"][0], "time": rows["time"][0], "rate_hz": 10, **axes}


def assert_same(farm, reference):
    """Readings, columns, every step's features, the newest answers, behavior and alerts."""
    for kind in KINDS:
        assert stored(farm, kind) == stored(reference, kind), kind
    assert farm.data().columns == reference.data().columns
    for ours, theirs in zip(_newest(farm), _newest(reference), strict=True):
        assert not ours.keys() ^ theirs.keys(), ours.keys() ^ theirs.keys()
        differing = {
            key: (v, theirs[key]) for key, v in ours.items() if v != pytest.approx(theirs[key], 1e-5, 1e-6)
        }
        assert not differing, differing
    for view in VIEWS:
        assert farm.features(view).rows(named=True) == reference.features(view).rows(named=True), view
    assert _behavior(farm) == _behavior(reference)
    assert alerts(farm) == alerts(reference)


def _newest(farm):
    """Where there is no answer, the words for why not depend on whether the animal was ever worked on."""
    online, answers = outcome(farm)
    return online, {(*key[:3], bool(key[3]), *key[4:]): value for key, value in answers.items()}


def _behavior(farm):
    parts = exports.answers(farm.history, all_families()["behavior"])
    return sorted(row for table, _ in parts for row in table.rows())


def alerts(farm):
    found = [alert for alert in farm.call("Alerts.ListAlerts").alerts if not alert.withdrawn]
    return sorted((a.kind, a.animal, a.barn, a.severity, [s.reason for s in a.signs]) for a in found)
