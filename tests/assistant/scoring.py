"""Scores the sentence model on a file of questions: python -m tests.assistant.scoring held_out.txt"""

import sys
from datetime import date
from pathlib import Path

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.names import Names
from herdline.runtime.settings import load_settings
from herdline.service.assistant import own_words, sentence_model
from herdline.service.assistant.names import meant

TODAY = date(2026, 6, 17)
ANIMALS = Names(
    Subject.ANIMAL,
    ["cow-012", "cow-047", "cow-103", "cow-230", "heifer-008", "ewe-0031", "Bella", "Daisy", "Zoé"],
)
BARNS = Names(Subject.BARN, ["north", "south", "barn-2", "nursery"])
_NEEDS = dict.fromkeys(("time_budget", "daily_figures", "weight_change"), "animal") | {
    "barn_conditions": "barn"
}


def understood(folder, question):
    """The query and its arguments as the files write them, or None for a refusal."""
    try:
        query, given = own_words.chooser(folder).choose(question, TODAY, ANIMALS, BARNS)
        given |= {n.subject.value: meant(n, given[n.subject]) for n in (ANIMALS, BARNS) if n.subject in given}
    except InvalidError:
        return None
    if query in _NEEDS and _NEEDS[query] not in given:
        return None
    if "first_day" in given:
        days = dict.fromkeys(given.pop(end).removeprefix("2026-") for end in ("first_day", "last_day"))
        given["days"] = "..".join(days)
    return query, given


def score(folder, name):
    """Each outcome's questions. An answer is right only if the query and every argument are."""
    outcomes = {"right": [], "rightly refused": [], "refused": [], "wrong": []}
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            question, query, arguments = map(str.strip, line.split("|"))
            got = understood(folder, question)
            if got is None:
                outcome = "refused" if query else "rightly refused"
            else:
                outcome = (
                    "right" if got == (query, dict(a.split("=") for a in arguments.split())) else "wrong"
                )
            outcomes[outcome].append((question, got))
    return outcomes


if __name__ == "__main__":
    for outcome, questions in score(sentence_model.folder_of(load_settings()), sys.argv[1]).items():
        print(outcome, len(questions), *(questions if outcome in ("refused", "wrong") else ()), sep="\n  ")
