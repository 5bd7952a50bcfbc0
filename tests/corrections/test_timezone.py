"""Changing a farm's time zone."""

from tests.corrections.farms import assert_same, block, correct, import_rows, samples, stored
from tests.corrections.test_removal import visit
from tests.rig import Rig, TestFarm, us


def test_a_farm_whose_zone_was_changed_equals_one_that_always_had_it_in_every_process(rig):
    wrong, right = rig.farm("wrong", "America/Denver"), rig.farm("right", "Asia/Kolkata")
    stores = rig.settings.model_dump(include={"profile", "database_url", "redis_url"})
    with Rig(rig.settings.data_dir, **stores) as second:
        server = TestFarm(second, "wrong")
        for farm in (server, right):
            farm.send(
                water=[visit(h, h % 7) for h in range(3, 80, 5)],
                acceleration=[block(samples("bella", 9000, 2700, seed=1))],
            )
        assert (
            "change the time zone"
            in correct(wrong, "ChangeTimezone", timezone="UTC", validate_only=True).what
        )
        wrong.call("Corrections.ChangeTimezone", timezone="Asia/Kolkata")
        server.drain()
        assert server.call("Farms.GetFarm").timezone == "Asia/Kolkata"
        assert_same(server, right)


def test_files_that_were_read_on_the_wrong_clock_are_read_again_and_can_still_be_undone(rig):
    wrong, right = rig.farm("wrong", "UTC"), rig.farm("right", "Europe/Rome")
    # Rome is one hour ahead, then two. A moved row lands on another that has yet to move.
    days = [f"2026-03-29 {hour:02}:00" for hour in (0, 1, 3, 4, 5)]
    hours = {"animal": "bella", "time": days, "period_s": 3600, "steps": range(5)}
    collar = samples("bella", 90_000, 3, seed=2) | {"behavior": "grazing"}
    collar["time"] = collar["time"].str.strip_suffix("Z")
    for farm in (wrong, right):
        import_rows(
            farm,
            [{"animal": "bella", "barn": "east", "time": "2026-01-01", "left": "2026-06-15"}],
            drain=False,
        )
        import_rows(farm, hours, drain=False)
        import_rows(farm, hours | {"steps": 9}, drain=False)
        import_rows(
            farm,
            {"animal": "bella", "time": ["2026-06-13", "2026-06-14"], "water_l": 80},
            period="1d",
            drain=False,
        )
        import_rows(farm, [visit(5, 5)], drain=False)
        import_rows(farm, collar, drain=False)
        import_rows(farm, collar | {"x_g": 1})
    correct(wrong, "ChangeTimezone", timezone="Europe/Rome")
    assert_same(wrong, right)
    for number in (7, 3, 1):
        for farm in (wrong, right):
            farm.call("Corrections.UndoImport", number=number)
    for kind in ("activity", "acceleration", "animals"):
        assert stored(wrong, kind) == stored(right, kind)


def test_imports_keep_their_instants_if_asked_or_if_they_would_lie_in_the_future(farm):
    import_rows(farm, [{"animal": "bella", "time": "2026-06-15 11:00", "weight_kg": 500}], drain=False)
    (note,) = correct(farm, "ChangeTimezone", timezone="America/Denver").notes
    assert "import 1 (file.csv) keeps the times of UTC" in note
    correct(farm, "ChangeTimezone", timezone="Asia/Tokyo", keep_imports=True)
    correct(farm, "ChangeTimezone", timezone="Europe/Rome")
    assert stored(farm, "weights", "time_us") == [(us("2026-06-15T11:00"),)]


def test_rows_that_move_do_not_replace_what_was_written_after_them(rig):
    def weighing(hour, kg, offset="+02:00"):
        return {"animal": "bella", "time": f"2026-06-14T{hour:02}:00:00{offset}", "weight_kg": kg}

    def weights(farm):
        return [kg for _, kg in stored(farm, "weights", "time_us", "weight_kg")]

    wrong = rig.farm("wrong", "UTC")
    for write, rows in (
        (wrong.send, [weighing(7, 400), weighing(12, 400)]),
        (import_rows, [weighing(hour, 500, "") for hour in range(7, 13)]),
        (import_rows, [weighing(hour, 501, "") for hour in range(7, 13)]),
        (wrong.send, [weighing(8, 600), weighing(10, 601)]),
        (import_rows, [weighing(11, 700)]),
    ):
        rig.clock.now_us += 1
        write(wrong, rows, drain=False) if write is import_rows else write(drain=False, weights=rows)
    wrong.call("Corrections.ChangeTimezone", timezone="Europe/Rome")
    assert weights(wrong) == [501, 600, 501, 601, 700, 501]
    for number, left in ((3, [501, 600, 501, 601, 501, 501]), (2, [500, 600, 500, 601, 500, 500])):
        wrong.call("Corrections.UndoImport", number=number)
        assert weights(wrong) == left
    wrong.call("Corrections.UndoImport", number=1)
    assert weights(wrong) == [400, 600, 601, 400]
