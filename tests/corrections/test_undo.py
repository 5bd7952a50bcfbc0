"""Undoing imports."""

import itertools

import pytest

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.history.corrections import import_tables
from herdline.importers import files
from herdline.pipeline.corrections import undo as undoing
from tests.corrections.farms import ago, assert_same, block, import_rows, samples, stored, undo


def hour(hours_ago, animal="bella", **values):
    return {"animal": animal, "time": ago(hours_ago), "period_s": 3600, **values}


def activity(farm):
    return stored(farm, "activity", "feeding_min", "steps")


def journal_size(farm):
    with farm.history.read() as tx:
        return len(tx.tuples(tx.select(import_tables.journal, "sequence")))


def test_undo_brings_back_each_value_and_removes_new_rows(farm):
    farm.send(activity=[hour(3, feeding_min=10, steps=100)])
    import_rows(farm, [hour(3, feeding_min=20), hour(2, feeding_min=21)], "tags.csv")

    preview = undo(farm, validate_only=True)
    assert (
        preview.what
        == "undo import 1 (tags.csv): remove 1 row of activity; put back 1 row of activity as before"
    )
    assert activity(farm) == [(20, 100), (21, None)]
    result = undo(farm)

    assert (result.removed, result.restored) == (1, 1)
    assert activity(farm) == [(10, 100)]
    assert farm.online("animal_hourly")["bella"][1]["feeding_min"] == 10
    assert [one.what for one in farm.call("Corrections.ListCorrections").corrections] == [result.what]
    assert journal_size(farm) == 0
    with pytest.raises(ConflictError, match="undone already"):
        undo(farm, 1)
    with pytest.raises(NotFoundError, match="no import to undo"):
        undo(farm)


def test_a_value_sent_since_stays_even_if_it_is_the_same(farm):
    import_rows(farm, [hour(3, feeding_min=20, steps=5), hour(2, feeding_min=21, steps=6)])
    farm.send(activity=[hour(3, feeding_min=20), hour(2, steps=7)])
    undo(farm)
    assert activity(farm) == [(20, None), (None, 7)]


def test_a_live_reading_newer_than_every_import_is_not_journaled(farm):
    import_rows(farm, [hour(3, feeding_min=20)])
    farm.send(activity=[hour(2, feeding_min=1), hour(2, feeding_min=2)], drain=False)
    assert journal_size(farm) == 1


@pytest.mark.parametrize("order", list(itertools.permutations((1, 2, 3))))
def test_imports_can_be_undone_in_any_order(farm, order):
    farm.send(activity=[hour(3, feeding_min=1)], drain=False)
    written = {1: {"feeding_min": 10, "steps": 10}, 2: {"feeding_min": 10}, 3: {"steps": 30}}
    for values in written.values():
        import_rows(farm, [hour(3, **values), hour(2, **values)], drain=False)
    for number in order:
        farm.call("Corrections.UndoImport", number=number)
        del written[number]
        new = {name: value for values in written.values() for name, value in values.items()}
        rows = [{"feeding_min": 1} | new, *([new] if new else [])]
        assert set(activity(farm)) == {(row.get("feeding_min"), row.get("steps")) for row in rows}
        assert len(activity(farm)) == len(rows)


def test_an_interrupted_import_is_undone_and_so_is_one_whose_undo_was_cut_short(farm, monkeypatch):
    parts = files.File.parts

    def breaking(file):
        ((rows, _),) = parts(file)
        yield from ((rows[0], 0.3), (rows[1], 0.6))
        raise InvalidError("the rest is damaged")

    farm.send(activity=[hour(3, feeding_min=1)])
    monkeypatch.setattr(files.File, "parts", breaking)
    with pytest.raises(InvalidError, match="2 earlier rows were stored, as import 1"):
        import_rows(farm, [hour(ago_h, feeding_min=20) for ago_h in (3, 2, 1)])
    (listed,) = farm.call("Corrections.ListImports").imports
    assert (listed.rows, listed.finished) == (2, False)

    monkeypatch.setattr(undoing, "_TRANSACTION_S", 0)
    with farm.history.write() as tx:
        chosen = undoing.imports.get(tx, 1)
        assert not undoing.step(tx, farm.rig.pipeline.around, chosen, undoing.Tally())
    undo(farm)
    assert activity(farm) == [(1, None)]


def test_undone_acceleration_takes_its_labels_behavior_and_budgets_with_it(rig):
    messy, clean = rig.farm("messy"), rig.farm("clean")
    late = block(samples("bella", 5300, 20, seed=3))
    for farm in (messy, clean):
        import_rows(farm, samples("bella", 5400, 60, seed=1))
    import_rows(messy, samples("bella", 5370, 2000, seed=2) | {"behavior": ["grazing"] * 20_000})
    import_rows(messy, samples("bella", 5380, 30, seed=4), drain=False)
    labels = stored(messy, "labels")
    assert "budgets.collar_coverage" in messy.data().columns
    for farm in (messy, clean):
        farm.send(acceleration=[late], drain=farm is clean)

    result = undo(messy, 2)
    # 300 samples were there before, of which 200 have been imported again, and 200 more were sent since.
    assert (result.removed, result.restored) == (20_000 - 300 - 200 + len(labels), 100)
    undo(messy, 3)
    assert_same(messy, clean)


@pytest.mark.parametrize("kind", ["water", "acceleration"])
def test_a_copy_with_its_time_zone_corrected_is_noticed(farm, kind):
    visits = {"animal": "bella", "time": [ago(h) for h in (30.2, 20.7, 9.1)], "water_l": [11.5, 20, 7]}
    rows = visits if kind == "water" else samples("bella", 30_000, 5, seed=2)
    rows["time"] = [time.removesuffix("Z").removesuffix("+00:00") for time in rows["time"]]
    import_rows(farm, [hour(1, steps=1)], drain=False)
    import_rows(farm, rows, "first.csv", drain=False)

    def warnings(rows, timezone):
        notes = import_rows(farm, rows, timezone=timezone, validate_only=True, drain=False).notes
        return [note for note in notes if "copy" in note]

    (warning,) = warnings(rows, "Europe/Rome")
    assert "a copy of import 2 (first.csv), 2 h earlier" in warning
    assert "herdline undo --farm north 2" in warning
    assert not warnings(rows, "UTC")
    import_rows(farm, rows | {"animal": "typo"}, drain=False)
    assert farm.call("Corrections.UndoImport", validate_only=True).animals == ["typo"]
    import_rows(farm, rows | {"animal": "typo"}, timezone="Europe/Rome", drain=False)
    assert not farm.call("Corrections.UndoImport", number=3, validate_only=True).animals
    other = "water_l" if kind == "water" else "x_g"
    assert not warnings(rows | {other: [value + 1 for value in rows[other]]}, "Europe/Rome")


def test_the_next_days_routine_is_no_copy(farm):
    for hours_ago in (48, 24):
        rows = [
            {"barn": "east", "time": ago(hours_ago + h), "event": e}
            for h, e in enumerate(("feeding", "cleaning"))
        ]
        assert not [note for note in import_rows(farm, rows, drain=False).notes if "copy" in note]


def test_an_import_says_which_rules_it_leaves_unfed_and_previews_rows_as_they_are_stored(farm):
    text = f"barn,time,temp_c,co2_ppm\neast,{ago(1)},999,800\n"
    result = farm.call("Imports.ImportFile", name="air.csv", encoded=text.encode())
    assert (result.accepted, result.partly_rejected, result.rejects[0].partial) == (1, 1, True)
    assert list(result.preview[0].cells[-2:]) == ["", "800.0"]
    assert any("cannot feed these alert rules" in note for note in result.notes)
