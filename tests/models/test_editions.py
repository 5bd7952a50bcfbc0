"""A stored model must go on getting the inputs that it learned from. Edition 1's pins are release 0.1.0's output."""

import json

import pytest

from herdline.domain.predictions import edition_of
from herdline.models.family import all_families
from tests.models import fixed_farm
from tests.rig import Rig

PINS = json.loads(fixed_farm.PINS.read_text())


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("editions")) as rig:
        yield fixed_farm.fill(rig)


@pytest.mark.parametrize(
    ("name", "edition"), [(f.name, n + 1) for f in all_families().values() for n in range(f.edition)]
)
def test_an_editions_inputs_never_change(data, name, edition):
    """If this fails, leave the pins as they are: make the change a new edition (see `Family.edition`)."""
    pinned = PINS[f"{name} {edition}"]
    found = fixed_farm.figures(all_families()[name], data, pinned["params"])
    assert found == {
        key: pytest.approx(figures, rel=0, abs=5e-5) for key, figures in pinned["inputs"].items()
    }


@pytest.mark.parametrize("family", all_families().values(), ids=all_families())
def test_a_new_model_takes_the_newest_edition(data, family):
    assert edition_of(family.configure(data, dict(family.options))) == family.edition
