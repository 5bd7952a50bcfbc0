"""Chooses a query for an English question, with a classifier that learns from examples.toml as it loads."""

import difflib
import re
import threading
import tomllib
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np

from herdline.domain.errors import InvalidError
from herdline.domain.names import Names
from herdline.service.assistant import question_days, question_terms
from herdline.service.assistant.queries import QUERIES
from herdline.service.assistant.question_names import ANIMAL, take_names
from herdline.service.assistant.sentence_model import SentenceModel

_SIMILARITY_MIN = 0.45
"""To the query's nearest example. A classifier alone is sure even of what is like nothing that it has seen."""
_SHARE_MIN = 0.6
"""Of the probability, among the queries that fit the words and the questions that have no query."""
_PROBABILITY_MIN = 0.15
_UNSURE = "no query is sure to answer that; say it another way, or use a ready question"
_loading = threading.Lock()


class Chooser:
    def __init__(self, folder: Path) -> None:
        from sklearn.linear_model import LogisticRegression

        self._model = SentenceModel(folder)
        examples = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
        lines = {query: text.strip().splitlines() for query, text in examples.items()}
        self._vectors = {query: self._model.embed(own) for query, own in lines.items()}
        self._classifier = LogisticRegression(C=30, class_weight="balanced").fit(
            np.concatenate(list(self._vectors.values())), [query for query, own in lines.items() for _ in own]
        )
        self._words = {*re.findall(r"\w+", " ".join(examples.values()).lower()), *question_days.WORDS}

    def choose(self, question: str, today: date, animals: Names, barns: Names) -> tuple[str, dict[str, str]]:
        """A query and its arguments, or an InvalidError that says why there is none."""
        text = " ".join(re.sub(r"[\x00-\x1f]", " ", question).replace("\u2019", "'").split())
        text = re.sub(r"(?i)\b(top|bottom) (10|[1-9])\b", r"\1", text)
        text, days = question_days.take_days(self._spelled(text, question_days.WORDS), today)
        question_terms.refuse_limits(text)
        text, animal, barn = take_names(text, animals, barns, self._words)
        text = " ".join(self._spelled(text, sorted(self._words)).lower().split())
        question_terms.refuse_the_impossible(text)
        query, given = self._nearest(text, bool(animal) or ANIMAL in text)
        fields = QUERIES[query].fields
        given |= {"animal": animal, "barn": "" if animal else barn}
        if days and ("first_day" in fields or days != (today, today)):
            given |= {"first_day": str(days[0]), "last_day": str(days[1])}
        given = {name: value for name, value in given.items() if value}
        if unused := given.keys() - fields:
            what = "days" if "first_day" in unused else min(unused)
            raise InvalidError(f"the query nearest to that cannot be narrowed by {what}; ask without")
        return query, given

    def _nearest(self, text: str, of_one_animal: bool) -> tuple[str, dict[str, str]]:
        vector = self._model.embed([text])[0]
        chances = dict(
            zip(self._classifier.classes_.tolist(), self._classifier.predict_proba([vector])[0], strict=True)
        )
        fitting = {
            query: given
            for query, known in QUERIES.items()
            if (given := question_terms.arguments(query, text)) is not None
            and (not of_one_animal or "animal" in known.fields)
        }
        rivals = [*fitting, "none"]
        best = max(rivals, key=chances.__getitem__)
        needed = max(_PROBABILITY_MIN, _SHARE_MIN * sum(chances[query] for query in rivals))
        if best == "none" or chances[best] < needed or (self._vectors[best] @ vector).max() < _SIMILARITY_MIN:
            raise InvalidError(_UNSURE)
        return best, fitting[best]

    def _spelled(self, text: str, words: list[str]) -> str:
        """With slips of the finger mended, where they are close to one of these words."""

        def mend(match: re.Match[str]) -> str:
            if match[0] in self._words or self._model.knows(match[0]):
                return match[0]
            return next(iter(difflib.get_close_matches(match[0], words, 1, 0.8)), match[0])

        return re.sub(r"\b[a-z]{4,}\b", mend, text)


_load = cache(Chooser)


def chooser(folder: Path) -> Chooser:
    """Loaded once in a process, at its first question."""
    with _loading:
        return _load(folder)
