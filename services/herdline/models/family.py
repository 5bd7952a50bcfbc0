"""A family: one question, its inputs, how answers are judged, and the architectures that answer it."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, Manifest, Params, edition_of
from herdline.features.farm_data import FarmData
from herdline.models.architecture import Architecture
from herdline.models.examples import Examples, Split

Place = tuple[str, Any]
"""An input's name, and an index into it that keeps every row."""
InputGroups = dict[str, list[Place]]


class Family(ABC):
    name: str
    subject: Subject
    architectures: Sequence[Architecture]
    default: str
    baseline: str
    """Answers from a bundle that was never fitted, until the farm has a trained model."""
    compared: Sequence[str] = ()
    """More simple architectures that `evaluate` reports beside the baseline."""
    options: ClassVar[Params] = {}
    """The settings of the question itself that `--set NAME=VALUE` may change, with their defaults."""
    edition = 1
    """The newest way of making its inputs, which `configure` puts in the params from the second on.

    A model is always given the edition that it learned from. So a change to what an input means is a new edition,
    and the code for the earlier ones stays. tests/models/test_editions.py pins the values of each.
    """
    error_name = "RMSE, in units of the truth's spread"
    """What `error` gives, for a person to read."""
    class_names: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For a target whose value is the number of a class, the classes."""
    tests_new_subjects = False
    """Whether a subject that is tested on must be one that the model never learned from."""

    @abstractmethod
    def configure(self, data: FarmData, options: Params) -> Params:
        """Fit the question to a farm, or raise NotEnoughDataError. It may not look at the readings' values."""

    def baseline_params(self, data: FarmData) -> Params:
        return self.configure(data, dict(self.options))

    def can_feed(self, params: Params) -> bool:
        """False for a model that a later Herdline trained on inputs that this one cannot make."""
        return edition_of(params) <= self.edition

    def continued(self, params: Params, options: Params) -> Params:
        """The params for going on from another model's, given the options that the user changed."""
        if options:
            raise InvalidError(f"{', '.join(options)} cannot change when starting from another model")
        return params

    def widened(self, params: Params, data: FarmData) -> Params:
        """Another farm's params, with whatever this farm adds that a model can still learn."""
        return params

    @abstractmethod
    def outputs(self, params: Params) -> list[tuple[str, int]]:
        """Each (target, steps after the origin) in an answer."""

    @abstractmethod
    def reach_us(self, params: Params) -> int:
        """From the start of an origin to the end of the furthest step predicted."""

    @abstractmethod
    def examples(self, data: FarmData, params: Params) -> Examples: ...

    @abstractmethod
    def folds(
        self, data: FarmData, examples: Examples, params: Params, test_from_us: int | None
    ) -> Iterator[Split]:
        """The (training, test) pairs of `evaluate`."""

    @abstractmethod
    def holdout(self, examples: Examples, params: Params, seed: int) -> Split:
        """Most of the examples, and the rest to check a model on."""

    def later_folds(self, examples: Examples, params: Params, seed: int) -> list[Split]:
        """(training, test) pairs whose test days follow training, where `holdout` cannot show a model ageing."""
        return []

    @abstractmethod
    def error(self, examples: Examples, predicted: NDArray[Any], params: Params) -> float:
        """One figure by which models are compared; lower is better."""

    @abstractmethod
    def metrics(self, examples: Examples, predicted: NDArray[Any], params: Params) -> dict[str, pl.DataFrame]:
        """Titled tables for a person to read."""

    @abstractmethod
    def answers(
        self, data: FarmData, examples: Examples, predicted: NDArray[Any], params: Params
    ) -> pl.DataFrame:
        """subject_id, origin_us, time_us, target, value and truth; more columns may follow."""

    def input_groups(self, architecture: Architecture, inputs: Inputs, params: Params) -> InputGroups:
        """What importance shuffles together, under a name for a person to read. By default, each input."""
        return with_other_inputs({}, inputs)

    def architecture(self, name: str | None) -> Architecture:
        by_name = {architecture.name: architecture for architecture in self.architectures}
        if (name or self.default) not in by_name:
            raise InvalidError(f"{self.name} has no architecture {name!r}: choose from {', '.join(by_name)}")
        return by_name[name or self.default]

    def manifest(self, architecture: str, params: Params, **rest: Any) -> Manifest:
        return Manifest(
            family=self.name, architecture=architecture, params=params, outputs=self.outputs(params), **rest
        )


def with_other_inputs(groups: InputGroups, inputs: Inputs) -> InputGroups:
    """The groups, and one more for each input that none of them has a part of."""
    grouped = {name for places in groups.values() for name, _ in places}
    return groups | {name: [(name, np.s_[:])] for name in inputs if name not in grouped}


@cache
def all_families() -> dict[str, Family]:
    """Each is a plug-in, found by its folder: they import this module, which names none of them."""
    families = importlib.import_module("herdline.models.families")
    folders = [module.name for module in pkgutil.iter_modules(families.__path__) if module.ispkg]
    return {name: importlib.import_module(f"{families.__name__}.{name}").FAMILY for name in folders}


def family_named(name: str) -> Family:
    if name not in all_families():
        raise InvalidError(f"{name!r} is not a family: choose from {', '.join(all_families())}")
    return all_families()[name]
