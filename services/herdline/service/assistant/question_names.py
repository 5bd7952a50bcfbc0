"""Takes the animal and the barn out of an English question."""

import re
from collections.abc import Container

from herdline.domain.errors import InvalidError
from herdline.domain.names import Names
from herdline.service.assistant import names

ANIMAL, BARN = "this cow", "the barn"
"""What stands for a name in a question, and in the examples that it is compared with."""

_KIND = "cow|calf|heifer|bull|steer|ewe|ram|lamb|sheep|goat|doe|buck|kid|sow|gilt|boar|pig|animal|tag"
_PLACE = "barn|shed|pen|house|stable|building|group"
_WORD = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*")
_NAME_WORDS_MAX = 3


def take_names(question: str, animals: Names, barns: Names, ordinary: Container[str]) -> tuple[str, str, str]:
    """The question with stand-ins for its names, then the animal and the barn as said, or empty.

    What only looks like a name is taken too, so that an unknown animal is refused and not read as the herd.
    """
    # Until the end, \1 stands for a barn and \2 for an animal.
    question, in_barns = _take_known(question, barns, "\1", ordinary)
    question, of_animals = _take_known(question, animals, "\2", ordinary)

    def take(pattern: str, mark: str, found: list[str]) -> str:
        def replace(match: re.Match[str]) -> str:
            if match["name"].lower() in ordinary:
                return match[0]
            found.append(match["name"])
            return match[0].replace(match["name"], mark)

        return re.sub(pattern, replace, question)

    question = take(rf"(?i)\b(?P<name>(?:{_PLACE}) #?(?:\d+\w*|[b-hj-z])\b)", "\1", in_barns)
    question = take(rf"(?i)\b(?:in|of|for) (?:the )?(?P<name>\w+) (?:{_PLACE})\b", "\1", in_barns)
    question = take(rf"(?i)\b(?P<name>(?:(?:{_KIND}) #?)?[\w-]*\d[\w-]*(?: \d{{6,}})?)", "\2", of_animals)
    question = take(r"(?<=[\w,] )(?P<name>[A-Z][a-z]+)\b", "\2", of_animals)
    question = take(r"\b(?:did|does|has) (?P<name>\w+) (?:give|have|had|been|get|do)\b", "\2", of_animals)
    if len(set(of_animals)) > 1 or len(set(in_barns)) > 1:
        several = of_animals if len(set(of_animals)) > 1 else in_barns
        raise InvalidError(f"ask about one at a time: this names {' and '.join(several[:2])}")
    question = re.sub(rf"(?i)(\bthe )?(\b({_PLACE}) )?\x01( ({_PLACE})\b)?", BARN, question)
    question = re.sub(rf"(?i)(\b({_KIND}) )?(\b(number|no\.?) |#)?\x02", ANIMAL, question)
    return question, "".join(of_animals[:1]), "".join(in_barns[:1])


def _take_known(question: str, known: Names, mark: str, ordinary: Container[str]) -> tuple[str, list[str]]:
    """Replace the runs of words that are one of these names, the longest first."""
    words = list(_WORD.finditer(question))
    spans = [
        (first.start(), last.end())
        for length in range(_NAME_WORDS_MAX, 0, -1)
        for first, last in zip(words, words[length - 1 :], strict=False)
    ]
    said = [question[start:end] for start, end in spans]
    fits, found = names.bare(said).is_in(names.index(known)["bare"].implode()), []
    for (start, end), text, fit in zip(spans, said, fits, strict=True):
        before = question[:start]
        # A cow may be called Star or Hope, and a barn "milk" or "2": those need a capital or a word before.
        placed = re.search(rf"(?i)\b({_PLACE}|in|in the) $", before) if mark == "\1" else None
        plain = text.isdigit() or (text.lower() in ordinary and not (start and text.istitle()))
        if fit and question[start:end] == text and (placed or not plain):
            found.append(text)
            question = before + mark.ljust(end - start, "\0") + question[end:]
    return question.replace("\0", ""), found
