"""Whose a row is, where its id is padded, blank or a placeholder."""

import pytest

from herdline.domain.ids import clean_id
from tests.importers.reading import read
from tests.importers.test_history import upload


def animals(*names, heading="animal", **options):
    rows = "".join(f"{name},2026-03-14 08:{at:02},500\n" for at, name in enumerate(names))
    return read(f"{heading},time,weight_kg\n{rows}", **options)


def test_a_placeholder_names_no_animal():
    placeholders = ["NA", "n/a", "NULL", "nan", "None", "-", "?", "Unknown", "0" * 15, "000 000000000000"]
    got = animals("Nan", *placeholders)
    assert (got["animal"], list(got.rejects.values())) == (["Nan"], ["names no animal or device"] * 10)


@pytest.mark.parametrize(
    ("names", "herd", "kept"),
    [
        (("0", "7"), (), ["7"]),
        (("0000", "0007"), (), ["0007"]),
        (("0.0", "7.0"), (), ["7"]),
        (("0", "7"), ("0",), ["0", "7"]),
        (("0", "1"), (), ["0", "1"]),
        (("0", "1"), ("1",), ["1"]),
    ],
)
def test_0_is_an_unread_tag_unless_the_farm_has_it_or_a_new_herd_counts_from_it(names, herd, kept):
    got = animals(*names, herd=herd)
    assert got["animal"] == kept
    assert ["reads no tag" in reason for reason in got.rejects.values()] == [True] * (2 - len(kept))
    assert ('took "0" for an animal' in got.notes) == (kept == ["0", "1"])


def test_a_row_with_no_visual_id_goes_by_its_tag_or_its_device():
    tag, other = "982000123456789", "982000123456780"
    got = animals(f"R1,{tag}", f",{tag}", f"0,0{other}", "R2,", ",0", heading="VID,EID")
    assert (got["animal"], list(got.rejects)) == (["R1", "R1", other, "R2"], [6])
    got = animals("NA,scale", "0,scale", heading="animal,device")
    assert (got["device"], "animal" in got.table) == (["scale"] * 2, False)


def test_only_an_animals_tag_loses_the_zeros_before_it():
    assert clean_id("animal", "0982 000123456789") == clean_id("eid", "0" * 9 + "982000123456789")
    assert [clean_id("device", "0982000123456789"), clean_id("animal", "0" * 24)] == ["0982000123456789", ""]


def test_animal_0_is_real_once_the_farm_has_it(farm):
    text = "animal,time,weight_kg\n0,2026-03-14,500\n7,2026-03-14,500"
    assert upload(farm, text).accepted == 1
    upload(farm, "animal,breed\n0,Angus")
    assert upload(farm, text).accepted == 2
