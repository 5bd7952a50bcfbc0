"""What a model learns from and is judged on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Inputs
from herdline.domain.time import Ints

Rows = NDArray[Any]
Split = tuple["Examples", "Examples"]


@dataclass(frozen=True)
class Examples:
    """Subjects at origins, with the truth. Inputs are built on demand, by the code that serves."""

    subject_id: Ints
    origin_us: Ints
    truth: NDArray[Any]
    """[row, output] with NaN where unknown; for behavior, [row] of label indexes."""
    handle: Ints
    """What `build` needs to find each row."""
    build: Callable[[Ints], Inputs]

    def __len__(self) -> int:
        return len(self.handle)

    def __getitem__(self, rows: slice | Rows) -> "Examples":
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    def __add__(self, other: "Examples") -> "Examples":
        """Both, which must come from one set."""
        joined: dict[str, Any] = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _COLUMNS}
        return replace(self, **joined)

    def inputs(self) -> Inputs:
        return self.build(self.handle)

    def sample(self, rows_max: int, seed: int) -> "Examples":
        if len(self) <= rows_max:
            return self
        return self[np.sort(np.random.default_rng(seed).choice(len(self), rows_max, replace=False))]

    def chunks(self, rows: int = 8192) -> Iterator["Examples"]:
        return (self[first : first + rows] for first in range(0, len(self), rows))


_COLUMNS = ("subject_id", "origin_us", "truth", "handle")


def split_at(examples: Examples, time_us: int, reach_us: int) -> Split:
    """Before and after a time. An earlier row's truth reaches `reach_us` past its origin, and must end by then."""
    return examples[examples.origin_us + reach_us <= time_us], examples[examples.origin_us >= time_us]


def split_in_time(examples: Examples, share: float, reach_us: int) -> Split:
    """The last `share` of the rows, held out."""
    if len(examples) < 2:
        raise NotEnoughDataError(f"{len(examples)} examples are too few to hold any out")
    return split_at(examples, int(np.quantile(examples.origin_us, 1 - share, method="higher")), reach_us)


def folds_by_subject(examples: Examples, folds: int, seed: int) -> Iterator[Split]:
    """Each subject is held out once. Subjects are dealt in turn from a seeded shuffle."""
    ids, which = np.unique(examples.subject_id, return_inverse=True)
    fold = (np.random.default_rng(seed).permutation(len(ids)) % folds)[which]
    for held in range(min(folds, len(ids))):
        yield examples[fold != held], examples[fold == held]


def earliest(examples: Examples, share: float) -> Examples:
    """The first `share` of the rows in time."""
    return (
        examples[examples.origin_us <= np.quantile(examples.origin_us, share)] if len(examples) else examples
    )


def pooled(parts: Sequence[Examples]) -> Examples:
    """Several farms' examples of one question as one set, in order. A subject's id is still its own farm's."""
    part = np.repeat(np.arange(len(parts)), [len(examples) for examples in parts])
    columns = {name: np.concatenate([getattr(examples, name) for examples in parts]) for name in _COLUMNS}
    handles = columns.pop("handle")

    def build(rows: Ints) -> Inputs:
        built = [parts[number].build(handles[rows[part[rows] == number]]) for number in np.unique(part[rows])]
        back = np.argsort(np.argsort(part[rows], kind="stable"))
        return {name: np.concatenate([inputs[name] for inputs in built])[back] for name in built[0]}

    return Examples(**columns, handle=np.arange(len(part)), build=build)
