"""What to train, and the one way that a model is fitted, for `train` and `evaluate` alike."""

import json
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from herdline.domain.errors import InvalidError, NotEnoughDataError
from herdline.domain.predictions import Manifest, Params
from herdline.domain.progress import Progress, silent
from herdline.features.farm_data import FarmData
from herdline.models.architecture import Architecture, FitJob
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples
from herdline.models.family import Family, family_named
from herdline.models.model import Model

if TYPE_CHECKING:
    import optuna


@dataclass(frozen=True)
class Recipe:
    family: Family
    architecture: Architecture
    options: Params = field(default_factory=dict)
    hyper: Params = field(default_factory=dict)
    seed: int = 0
    start: Model | None = None
    """Another model to go on from; its params are kept."""

    @classmethod
    def of(
        cls,
        family_name: str,
        architecture_name: str | None = None,
        settings: Params | None = None,
        seed: int = 0,
        start: Model | None = None,
    ) -> "Recipe":
        family = family_named(family_name)
        architecture = family.architecture(architecture_name or (start.architecture.name if start else None))
        if start and not (architecture is start.architecture and architecture.can_continue):
            raise InvalidError(
                f"{architecture.name} cannot start from a {start.architecture.name} model;"
                " to use that model as it is, export and import it, or make it the default"
            )
        chosen = family.options | architecture.hyper
        for name, value in (settings or {}).items():
            if name not in chosen:
                raise InvalidError(
                    f"{architecture.name} has no setting {name!r}: choose from {', '.join(chosen)}"
                )
            wanted = type(chosen[name])
            if type(value) is not wanted and (wanted, type(value)) != (float, int):
                raise InvalidError(f"setting {name} takes a value like {chosen[name]!r}, not {value!r}")
            least = min(chosen[name], 1) if wanted is int else 0
            if wanted in (int, float) and not least <= value < math.inf:
                raise InvalidError(f"setting {name} must be at least {least}, not {value!r}")
            chosen[name] = value
        options, hyper = (
            {name: chosen[name] for name in part} for part in (family.options, architecture.hyper)
        )
        return cls(family, architecture, options, hyper, seed, start)

    @classmethod
    def behind(cls, manifest: Manifest) -> "Recipe":
        """What a stored model was trained with, but from scratch. Settings that have since gone are dropped."""
        plain, config = cls.of(manifest.family, manifest.architecture), manifest.config
        known = plain.options | plain.hyper
        settings = {name: value for name, value in settings_of(manifest).items() if name in known}
        return cls.of(manifest.family, manifest.architecture, settings, config.get("seed", 0))

    def with_architecture(self, name: str) -> "Recipe":
        return (
            self
            if name == self.architecture.name
            else Recipe.of(self.family.name, name, self.options, self.seed)
        )

    def params(self, data: FarmData) -> Params:
        if not self.start:
            return self.family.configure(data, self.options)
        changed = {name: value for name, value in self.options.items() if value != self.family.options[name]}
        return self.family.widened(self.family.continued(self.start.params, changed), data)

    def fit(
        self,
        examples: Examples,
        params: Params,
        progress: Progress = silent,
        trial: "optuna.Trial | None" = None,
    ) -> Model:
        """Fit on these examples alone, and open the result as a server would."""
        train, valid = self.family.holdout(enough(examples), params, self.seed)
        job = FitJob(enough(train), enough(valid), params, self.hyper, self.seed, progress, self.start, trial)
        fitted = self.architecture.fit(job)
        asked = {
            "options": self.options,
            "hyper": self.hyper,
            "seed": self.seed,
            "continued": bool(self.start),
        }
        config = asked | fitted.config
        manifest = self.family.manifest(self.architecture.name, params, config=config, trained=True)
        return Model(Bundle.from_bytes(Bundle(manifest, fitted.arrays, fitted.graphs).to_bytes()))


def setting_from(text: str) -> Any:
    """A setting as a person writes it: JSON, or a bare word."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def settings_of(manifest: Manifest) -> Params:
    return manifest.config.get("options", {}) | manifest.config.get("hyper", {})


def enough(examples: Examples) -> Examples:
    if not len(examples):
        raise NotEnoughDataError("too little history to train on and still hold some out; import more")
    return examples
