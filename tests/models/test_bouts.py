"""Bouts, drawn as timelines: m is mating, f flehmen, g grazing, and a space a second with no answer."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain.predictions import Second
from herdline.domain.records import Records
from herdline.domain.time import SECOND_US
from herdline.history.herd import herds
from herdline.history.models import versions
from herdline.history.readings.tracks import BEHAVIOR
from herdline.models.families.behavior import FAMILY
from herdline.wire.times import stamp
from tests.rig import NOW_US, Rig, iso

START_S = NOW_US // SECOND_US - 1000
LABELS = {"f": "flehmen", "g": "grazing", "m": "Mating"}


def draw(farm, *timelines):
    block = {"time": iso(NOW_US - 9000 * SECOND_US), "rate_hz": 10, "x_g": [0], "y_g": [0], "z_g": [1]}
    farm.send(drain=False, acceleration=[{"animal": f"ewe-{n}", **block} for n in range(len(timelines))])
    with farm.history.write() as tx:
        model = versions.add(tx, FAMILY.manifest("threshold", {"labels": list(LABELS.values())}), b"")
        for source, timeline in zip(herds.load(tx).sources_of(FAMILY.subject), timelines, strict=True):
            if told := [(at, "fgm".index(letter)) for at, letter in enumerate(timeline) if letter != " "]:
                values = np.full((len(told), len(Second)), 8000, np.int16)
                second, values[:, Second.LABEL] = np.array(told).T
                values[:, Second.VERSION] = model.key.version
                BEHAVIOR.append(
                    tx, Records(np.full(len(told), source, np.int32), (START_S + second) * SECOND_US, values)
                )


def listed(farm, **fields):
    found, token = [], ""
    while True:
        page = farm.call("Bouts.ListBouts", page_token=token, **fields)
        found += [
            (b.start.seconds - START_S, b.end.seconds - START_S, b.animal, b.behavior) for b in page.bouts
        ]
        if not (token := page.next_page_token):
            return found


def test_short_breaks_are_bridged_and_lone_seconds_dropped(farm):
    draw(farm, "ggmmg mggggmggggff", "mmmggg")
    assert listed(farm) == [
        (0, 3, "ewe-1", "Mating"),
        (2, 7, "ewe-0", "Mating"),
        (16, 18, "ewe-0", "flehmen"),
    ]
    assert listed(farm, behaviors=["GRAZING"], subjects=["ewe-1"]) == [(3, 6, "ewe-1", "grazing")]
    assert farm.call("Bouts.ListBouts").bouts[0].confidence == pytest.approx(0.8)


def test_a_bout_belongs_to_the_range_in_which_it_starts_and_is_open_while_it_goes_on(farm):
    draw(farm, "m" * 20 + "g" * 10 + "m" * 970)
    start, end = (stamp((START_S + at) * SECOND_US) for at in (10, 40))
    assert listed(farm, start=start, end=end) == [(30, 1000, "ewe-0", "Mating")]
    assert [bout.open for bout in farm.call("Bouts.ListBouts").bouts] == [False, True]


def test_the_command_line_lists_bouts_in_local_time(rig):
    draw(rig.farm(timezone="Europe/Rome"), "gggmmmmg")
    done = CliRunner().invoke(
        create_app(), "bouts --farm north", env={"HERDLINE_DATA_DIR": str(rig.settings.data_dir)}
    )
    assert done.output.split()[5:] == ["ewe-0", "Mating", "2026-06-15", "13:43:23", "4", "80%"]


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("bouts")) as made:
        yield made


@given(st.lists(st.text("mg ", min_size=5, max_size=30), min_size=1, max_size=2), st.integers(6, 30))
def test_pages_of_any_size_give_the_bouts_that_a_regular_expression_finds(shared_rig, timelines, page_size):
    farm = shared_rig.farm(f"farm-{len(shared_rig.pipeline.history.farms())}")
    draw(farm, *timelines)
    expected = [
        (*match.span(), f"ewe-{n}", "Mating")
        for n, timeline in enumerate(timelines)
        for match in re.finditer("m(?:[^m]{0,2}m)+", timeline)
    ]
    start, end = (stamp((START_S + at) * SECOND_US) for at in (0, 31))
    assert listed(farm, page_size=page_size, start=start, end=end) == sorted(expected)
