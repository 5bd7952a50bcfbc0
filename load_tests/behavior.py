"""What telling behavior costs, from samples to probabilities: `python -m load_tests.behavior`."""

import time
from collections.abc import Callable

import numpy as np

from herdline.domain.records import Records
from herdline.domain.time import SECOND_US
from herdline.features import motion
from herdline.models.examples import Examples
from herdline.models.families.behavior import FAMILY, spec
from herdline.simulator import collars
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe

_START_S = 1_780_000_000
_RATE_HZ = 30
_COLLARS = 500


def main() -> None:
    second = _START_S + np.arange(motion.CONTEXT_S)
    label = collars.behavior(Plan(), _COLLARS, second)
    milli_g = collars.acceleration(Plan(), label, second, _RATE_HZ)
    time_us = _START_S * SECOND_US + np.arange(milli_g.shape[1]) * SECOND_US // _RATE_HZ
    source = np.arange(1, _COLLARS + 1, dtype=np.int32).repeat(len(time_us))
    samples = Records(source, np.tile(time_us, _COLLARS), milli_g.reshape(-1, 3))
    seconds = motion.summarize(samples)
    every = np.arange(len(seconds))
    examples = Examples(
        source[::_RATE_HZ].astype(np.int64),
        seconds.time_us,
        label.ravel(),
        every,
        spec.builder(samples, seconds),
    )
    model = Recipe.of("behavior").fit(examples, {"labels": collars.LABELS.tolist()})
    newest, rows = samples[samples.time_us >= second[-1] * SECOND_US], every[len(second) - 1 :: len(second)]
    inputs = FAMILY.inputs(FAMILY.default, samples, seconds, rows)
    stages: dict[str, Callable[[], object]] = {
        "summaries": lambda: motion.summarize(newest),
        "context": lambda: FAMILY.inputs(FAMILY.default, samples, seconds, rows),
        "model": lambda: model.predict(inputs),
    }
    for name, stage in stages.items():
        started = time.process_time()
        for _ in range(100_000 // _COLLARS):
            stage()
        print(f"{name}: {(time.process_time() - started) / 10:.3f} CPU-seconds for 10,000 collar-seconds")


if __name__ == "__main__":
    main()
