from datetime import date

import pytest

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.names import Names
from herdline.service.assistant import sentence_model
from herdline.service.assistant.names import meant
from herdline.service.assistant.question_days import take_days
from herdline.service.assistant.question_names import take_names
from herdline.service.assistant.question_terms import refuse_the_impossible
from tests.assistant.scoring import ANIMALS, BARNS, TODAY, score
from tests.pages.visiting import open_site, words


@pytest.mark.parametrize(
    ("said", "first", "last"),
    [
        ("last week", "2026-06-08", "2026-06-14"),
        ("in the last week", "2026-06-11", "2026-06-17"),
        ("over the last few days", "2026-06-14", "2026-06-17"),
        ("on Wednesday", "2026-06-17", "2026-06-17"),
        ("last Wednesday", "2026-06-10", "2026-06-10"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("since 3rd of June", "2026-06-03", "2026-06-17"),
        ("between May 30 and 2026-06-02", "2026-05-30", "2026-06-02"),
        ("June 3", "2026-06-03", "2026-06-03"),
        ("June", "2026-06-01", "2026-06-17"),
    ],
)
def test_days_are_taken_from_a_question(said, first, last):
    rest, days = take_days(f"milk of cow 12 {said}", TODAY)
    assert (rest.strip(), days) == ("milk of cow 12", (date.fromisoformat(first), date.fromisoformat(last)))


@pytest.mark.parametrize(
    "said", ["on 3/4", "last year", "on 31 June", "before Monday", "on Monday or Friday"]
)
def test_days_that_are_unclear_are_refused(said):
    with pytest.raises(InvalidError):
        take_days(f"milk {said}", TODAY)


@pytest.mark.parametrize("but", ["except", "other than", "apart from"])
def test_an_animal_that_is_left_out_is_not_taken_for_the_one_asked_about(but):
    with pytest.raises(InvalidError, match="all but some animals"):
        refuse_the_impossible(f"heaviest cow {but} this cow")


def test_names_are_taken_from_a_question_even_if_unknown():
    ordinary = {"the", "milk"}
    assert take_names("was zoe in barn 2", ANIMALS, BARNS, ordinary) == (
        "was this cow in the barn",
        "zoe",
        "barn 2",
    )
    assert take_names("milk of Rex", ANIMALS, BARNS, ordinary) == ("milk of this cow", "Rex", "")
    assert take_names("the milk", Names(Subject.ANIMAL, ["Milk"]), BARNS, ordinary) == ("the milk", "", "")


@pytest.mark.parametrize("said", ["calf 12", "B12", "cow 12b", "Daisey"])
def test_a_near_name_is_suggested_and_not_taken(said):
    with pytest.raises(InvalidError, match=f"did you mean {'Daisy' if said == 'Daisey' else 'cow-012'}"):
        meant(ANIMALS, said)


def test_a_name_is_found_however_it_is_written():
    assert {meant(ANIMALS, said) for said in ("Cow 12", "cow12", "#012", "number 12")} == {"cow-012"}
    assert meant(Names(Subject.ANIMAL, ["12", "112"]), "calf 12") == "12"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    sentence_model.fetch(folder := tmp_path_factory.mktemp("assistant"))
    return folder


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["tuning.txt", "held_out.txt"])
def test_most_questions_are_answered_and_few_wrongly(folder, name):
    counts = {outcome: len(questions) for outcome, questions in score(folder, name).items()}
    assert counts["wrong"] < 0.03 * sum(counts.values())
    assert counts["right"] > 3 * counts["refused"]


@pytest.mark.real_data
def test_the_page_answers_in_ones_own_words_with_no_language_model(folder, tmp_path):
    with open_site(tmp_path, assistant_dir=folder) as site:
        visitor = site.visitor(site.stocked_farm())
        assert 'name="question"' in visitor.get("assistant").text
        asked = "how long did ewe 12 ruminate yesterday?"
        assert "ewe-12, rumination: 8 h" in words(visitor.post("assistant", question=asked))
        assert "did you mean ewe-12" in words(visitor.post("assistant", question=asked.replace("ewe", "ram")))
        assert "o query is sure" in words(visitor.post("assistant", question="what does hay cost"))
        assert "has no animal" in words(site.visitor(site.farm()).post("assistant", question=asked))
