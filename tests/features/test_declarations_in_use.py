"""A farm's own variables in files, backups, pages and the command line."""

import io
import json
import zipfile

import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain.errors import InvalidError
from herdline.domain.kinds import KINDS
from herdline.history.operations import backup
from herdline.importers import table_files
from herdline.service.readings import exports
from tests.features.test_declarations import add, cow, declare, newest, stored  # noqa: F401
from tests.pages.visiting import hours_ago, open_site
from tests.rig import Rig, TestFarm


def upload(farm, text, name="own.csv", **options):
    return farm.call("Imports.ImportFile", name=name, encoded=text.encode(), **options)


def test_a_file_with_a_column_for_each_variable_is_imported_and_undone(cow):  # noqa: F811
    before = stored(cow)
    text = "Cow;Time;CH4;Score\n007;14.06.2026 08:00;55,5;9\n007;14.06.2026 10:07;x;5\n"
    text += "007;soon;1;1\n007;14.06.2026 11:00;;"
    answer = upload(cow, text, map=["CH4=methane_g"])
    assert (answer.kind, answer.accepted) == ("animal_values", 2)
    assert sorted((reject.row, reject.reason[:12]) for reject in answer.rejects) == [
        (2, "score 9.0 is"),
        (3, 'methane_g "x'),
        (4, 'time "soon" '),
    ]
    assert (newest(cow)["methane_g"], newest(cow)["score"]) == (55.5, 4)
    cow.call("Corrections.UndoImport")
    assert (stored(cow), newest(cow)["methane_g"]) == (before, 50)


def test_regular_rows_cover_their_period_for_an_amount_and_are_moments_for_a_level(farm):
    declare(farm), declare(farm, "score", "level")
    rows = (f"007,2026-06-14 {hour:02}:00,2,{3 if hour < 4 else ''}\n" for hour in range(24))
    upload(farm, "animal,time,Methane (g),score\n" + "".join(rows))
    assert (newest(farm)["methane_g"], newest(farm)["score"]) == (48, 3)


def test_a_row_of_units_must_give_the_declared_ones(farm):
    declare(farm, unit="g")
    text = "animal,time,methane_g\n,,{}\n007,2026-06-14 08:00,20"
    answer = upload(farm, text.format("(g)"))
    assert (answer.accepted, answer.rejected) == (1, 0)
    with pytest.raises(InvalidError, match='"kg" under it, but methane_g is declared in g'):
        upload(farm, text.format("kg"))


def test_a_file_with_built_in_columns_too_is_imported_once_for_each_kind(farm):
    declare(farm)
    text = "animal,time,weight_kg,methane_g\n007,2026-06-14 08:00,600,20"
    with pytest.raises(InvalidError, match="fit animal_values and weights"):
        upload(farm, text)
    assert [upload(farm, text, kind=kind).accepted for kind in ("weights", "animal_values")] == [1, 1]
    assert (newest(farm)["weight_kg"], newest(farm)["methane_g"]) == (600, 20)


def test_an_export_and_a_backup_each_bring_everything_back(rig, cow, tmp_path):  # noqa: F811
    name, copy = add(cow, "methane_g", "sum", "2d"), rig.farm("south")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(part.data for part in cow.call("Farms.ExportFarm"))))
    for variable in json.loads(archive.read("declarations.json"))["variables"]:
        declare(copy, **variable)
    parts = exports.readings(cow.history, KINDS["animal_values"])
    table_files.write(file := tmp_path / "own.csv", (table for table, _ in parts), "UTC")
    assert upload(copy, file.read_text()).accepted == 6 and stored(copy) == stored(cow)

    backup.write(rig.pipeline.history, tmp_path / "backup.zip")
    with Rig(tmp_path / "restored") as restored:
        backup.restore(restored.pipeline.history, tmp_path / "backup.zip")
        assert newest(TestFarm(restored))[name] == 120

    cow.call("Farms.DeleteFarm", confirm="north")
    again = rig.farm("north")
    assert (stored(again), again.call("Declarations.ListDeclarations").ListFields()) == ([], [])


def test_the_pages_chart_them_and_keep_their_words_as_text(tmp_path):
    with open_site(tmp_path) as site:
        visitor = site.visitor(farm := site.farm())
        declare(farm, unit="<b>", label="<i>Gas")
        declare(farm, "noise_db", "level", subject="barn")
        add(farm, "methane_g", "sum", "2d")
        rows = [{"time": hours_ago(ago), "value": ago} for ago in (48, 24)]
        farm.send(
            animal_values=[{"animal": "a", "variable": "methane_g", **row} for row in rows],
            barn_values=[{"barn": "east", "variable": "noise_db", **rows[1]}],
        )
        gas = visitor.chart("animal", "animal_daily-methane_g", animal="a")
        assert (gas["data"][0]["y"], gas["layout"]["yaxis"]["title"]["text"]) == ([48, 24], "&lt;b&gt;")
        assert visitor.chart("animal", "animal_daily-methane_g_sum_2d", animal="a")["data"][0]["y"] == [
            48,
            72,
        ]
        assert visitor.chart("barn", "barn_climate-noise_db", barn="east")["data"][0]["y"] == [24]
        assert "<i>Gas, sum 2d" in visitor.text("animal", animal="a")


def test_the_commands_declare_list_and_delete(rig, farm, monkeypatch):
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(rig.settings.data_dir))
    app = create_app()

    def run(line):
        result = CliRunner().invoke(app, [*line.split(), "--farm", "north"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return " ".join(result.stdout.split())

    run("variable set methane_g --type amount --unit g --high 2000")
    assert run("feature add methane_g mean 14d") == "Declared animal_daily:methane_g_mean_14d."
    assert run("variable list").endswith("methane_g animal amount g 0 2000")
    assert run("feature list").endswith("animal_daily methane_g_mean_14d methane_g mean 14d")
    run("feature delete methane_g_mean_14d")
    assert run("variable delete methane_g --yes") == "Deleted variable methane_g, with 0 values."
