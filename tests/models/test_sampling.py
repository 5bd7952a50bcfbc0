"""Training on a large farm takes a bounded sample. The limits are lowered here, so that a small farm is large."""

from collections import Counter

import numpy as np
import pytest

from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US
from herdline.models.family import family_named
from herdline.training import sampling
from tests.rig import NOW_US, Rig, iso

BARNS = {f"{barn}{n}": barn for barn in ("east", "west", "yard") for n in range(6)}
TAGGED = [animal for animal, barn in BARNS.items() if barn != "yard"]
START_US = NOW_US // DAY_US * DAY_US - 6 * DAY_US


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """No animal in the yard has a tag, and two there are the only ones whose feed is measured."""
    random, days_us = np.random.default_rng(0), range(START_US, START_US + 6 * DAY_US, DAY_US)
    with Rig(tmp_path_factory.mktemp("sampling")) as rig:
        farm = rig.farm()
        farm.send(
            drain=False,
            animals=[{"animal": a, "barn": barn, "time": iso(START_US)} for a, barn in BARNS.items()],
            activity=[
                {"animal": animal, "time": iso(time_us), "period_s": 3600, "steps": int(random.integers(300))}
                for animal in TAGGED
                for time_us in range(START_US, START_US + 6 * DAY_US, HOUR_US)
            ],
            feed=[{"animal": a, "time": iso(us), "dmi_kg": 9} for a in ("yard0", "yard1") for us in days_us],
        )
        yield farm


def both(farm, name):
    family, data = family_named(name), farm.data()
    params = family.configure(data, dict(family.options))
    return sampling.training_examples(farm.data(), family, params), family.examples(data, params)


@pytest.mark.parametrize("name", ["stress", "animal_state"])
def test_only_some_tagged_animals_of_each_barn_are_read(farm, monkeypatch, name):
    monkeypatch.setattr(sampling, "ANIMALS_MAX", 4)
    monkeypatch.setattr(sampling, "_MATES", 2)
    family, data, read = family_named(name), farm.data(), set()
    numbers, names = data.reader.numbers, data.herd.names[Subject.ANIMAL].texts

    def noting(herd, kind, columns, sources, *times):
        read.update(names[herd.subject_of(sources, NOW_US)] if kind.name == "activity" else ())
        return numbers(herd, kind, columns, sources, *times)

    monkeypatch.setattr(data.reader, "numbers", noting)
    examples = sampling.training_examples(data, family, family.baseline_params(data))
    examples.inputs()
    drawn = set(names[examples.subject_id])
    assert Counter(BARNS[animal] for animal in drawn) == {"east": 2, "west": 2}
    assert read & set(TAGGED) == drawn
    assert len(data.herd.names[Subject.ANIMAL].all()) == len(BARNS)


def test_the_few_animals_with_measured_feed_are_all_kept(farm, monkeypatch):
    monkeypatch.setattr(sampling, "ANIMALS_MAX", 2)
    sample, every = both(farm, "intake")
    assert len(sample) == 12
    np.testing.assert_equal(sample.inputs(), every.inputs())


def test_examples_past_the_limit_are_thinned_by_whole_days(farm, monkeypatch):
    monkeypatch.setattr(sampling, "EXAMPLES_MAX", 600)
    sample, every = both(farm, "animal_state")
    days, all_days = (list(zip(e.subject_id, e.origin_us // DAY_US, strict=True)) for e in (sample, every))
    assert 550 < len(sample) <= 600 and len({day for _, day in days}) >= 5
    same_days = every[np.array([day in set(days) for day in all_days])]
    np.testing.assert_equal(sample.truth, same_days.truth)
    np.testing.assert_equal(sample.inputs(), same_days.inputs())
