"""The herd's corrections on the pages and the command line."""

import html
import re

from typer.testing import CliRunner

from herdline.cli import compose
from herdline.cli.main import create_app
from herdline.service.core import Call
from tests.herd.farms import TAG, animals, hourly, steps_by_owner, text_ago
from tests.pages.visiting import open_site, words

RECORDS = [{"animal": "<b>a", "eid": TAG, "breed": "Jersey", "barn": "east", "time": text_ago(30.001)}]


def confirm(visitor, page, **form):
    """Ask for a preview, then send the form that it offers; return the preview's words."""
    preview = visitor.post(page, **form)
    assert preview.status_code == 200, words(preview)
    offered = re.search(r'id="preview">(.*?)</form>', preview.text, re.DOTALL)[1]
    fields = {
        name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="(.*?)"', offered)
    }
    done = visitor.post(page, **fields)
    assert visitor.http.get(done.headers["location"]).status_code == 200
    return words(preview)


def test_the_pages_preview_and_make_each_correction(tmp_path):
    with open_site(tmp_path) as site:
        farm = site.farm()
        farm.send(animals=RECORDS, activity=hourly(2, animal=TAG))
        visitor, page = site.visitor(farm), "animal/edit"
        form = visitor.get(page, animal=TAG).text
        assert "<b>a" not in form

        stay = dict(re.findall(r'name="(start_us|since|since_was)" value="(.+?)"', form))
        said = confirm(
            visitor, page, animal=TAG, action="stay", barn="east", production_system="grazing", **stay
        )
        assert "production system from none to grazing" in said
        assert "since from" not in said

        said = confirm(
            visitor, page, animal=TAG, action="record", new_name="a", eid=TAG, breed="", parity="2"
        )
        assert "name from <b>a to a, breed from Jersey to none, parity from none to 2" in said
        refused = visitor.post(page, animal="a", action="record", birth_date="2999-01-01")
        assert (refused.status_code, "in the future" in words(refused)) == (400, True)

        visitor.post(page, animal="a", action="assign", device="collar", start="2026-06-15T08:00")
        visitor.post(page, animal="a", action="add stay", left="2026-06-15T12:00", left_reason="sold")
        assert (animals(farm)["a"].left_reason, animals(farm)["a"].devices) == ("sold", [])
        confirm(visitor, page, animal="a", action="return")
        assert (animals(farm)["a"].left_reason, animals(farm)["a"].devices) == ("", ["collar"])
        held = {
            "device": "collar",
            "start_us": str(farm.call("Farms.ListAssignments").assignments[0].start.ToMicroseconds()),
        }
        assert "assignment of device collar" in confirm(visitor, page, animal="a", action="unassign", **held)
        assert not animals(farm)["a"].devices

        assert f"a to {TAG}: 2 readings" in confirm(visitor, page, animal="a", action="part", id=TAG)
        confirm(visitor, "barn/edit", barn="east", action="rename", new_name="west")
        assert "with 1 stay" in confirm(visitor, "barn/edit", barn="west", action="delete")
        assert "2 rows of activity" in confirm(visitor, page, animal=TAG, action="delete")
        assert (list(animals(farm)), steps_by_owner(farm)) == (["a"], {})


def test_the_commands_ask_first_and_make_each_correction(rig, farm, monkeypatch):
    monkeypatch.setattr(compose, "operator", lambda: Call(rig.service, farm.caller))
    app = create_app()

    def run(line, answer="y"):
        return (
            CliRunner()
            .invoke(app, [*line.split(), "--farm", "north"], input=answer, catch_exceptions=False)
            .output
        )

    farm.send(animals=RECORDS, activity=hourly(2, animal=TAG))
    run(f"animal set {TAG} --parity 3 --due-date 2026-09-01 --left 2026-06-15T09:00 --left-reason sold")
    run(f"animal edit {TAG} --rename a --clear due-date --clear left")
    record = animals(farm)["a"]
    assert (record.parity, record.due_date, record.left_reason, record.barn) == (3, "", "", "east")

    start = re.search(r"2026-\S+ \S+", run("stay list a"))[0].replace(" ", "T")
    run(f"stay edit a --start {start} --since 2026-01-01 --yes")
    run("barn rename east west")
    assert "(barn west)" in run("stay delete a --start 2026-01-01")
    run("barn delete west")
    assert (animals(farm)["a"].barn, farm.call("Herds.ListBarns").barns) == ("", [])

    assert TAG in run("animal sources a")
    run(f"animal part a {TAG}")
    assert "This will delete animal" in run(f"animal delete {TAG}", answer="n")
    assert steps_by_owner(farm) == {TAG: [2, 1]}
    run(f"animal delete {TAG}")
    assert list(animals(farm)) == ["a"]
