"""What stages and lists cost, in CPU time: `python -m load_tests.life --animals 10000`."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from herdline.cli.compose import build_service
from herdline.domain import kinds
from herdline.domain.access import Caller
from herdline.domain.readings import Readings
from herdline.domain.time import DAY_US
from herdline.domain.validation import admit
from herdline.features.life import life_at
from herdline.history.readings import reader
from herdline.runtime.clock import ManualClock, wall_clock
from herdline.runtime.settings import Settings
from herdline.service.core import Call

_LACTATION = {
    0: "calving",
    30: "treatment",
    50: "estrus",
    71: "AI",
    92: "AI",
    130: "pregnant",
    312: "dry_off",
}
_LACTATION_DAYS, _LACTATIONS = 372, 3


def _events(animals: int, now_us: int) -> pl.DataFrame:
    """Each cow is somewhere in her third lactation."""
    began = (
        np.random.default_rng(0).integers(0, _LACTATION_DAYS, animals) + (_LACTATIONS - 1) * _LACTATION_DAYS
    )
    cows = pl.DataFrame({"animal": np.arange(animals).astype(str), "began": began})
    days = [
        (n * _LACTATION_DAYS + day, event) for n in range(_LACTATIONS) for day, event in _LACTATION.items()
    ]
    rows = cows.join(pl.DataFrame(days, ["day", "event"], orient="row"), how="cross")
    ago = pl.col("began") - pl.col("day")
    return rows.filter(ago > 0).select("animal", "event", time_us=now_us - ago * DAY_US)


def _timed(what: str, work: Callable[[], object]) -> None:
    started = time.process_time()
    work()
    print(f"{what:50}{1000 * (time.process_time() - started):9.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--animals", type=int, default=10_000)
    animals, now_us = parser.parse_args().animals, wall_clock()
    with tempfile.TemporaryDirectory() as folder:
        service = build_service(Settings(data_dir=Path(folder)), ManualClock(now_us))
        call = Call(service, Caller("default"))
        call.tenant.create_farm("north", "Europe/Rome", True)
        farm = call.farm("north")

        def log(events: pl.DataFrame) -> None:
            admit(readings := Readings(), kinds.EVENTS, events.with_row_index("row"), now_us)
            service.pipeline.ingest(farm, readings)

        def ask(method: str, **fields: object) -> Callable[[], object]:
            return lambda: call.ask(method, farm="north", **fields)

        log(events := _events(animals, now_us))
        print(f"{animals:,} animals, {len(events):,} events")
        with farm.read() as tx:
            data = reader.farm_data(tx)
        call.ask("Herds.ListBarns", farm="north")
        _timed("every stage: first", lambda: life_at(data, now_us))
        _timed("every stage: again", lambda: life_at(data, now_us))
        _timed("every stage: another day", lambda: life_at(data, now_us - DAY_US))
        _timed("one animal", ask("Lives.ListLives", subjects=["7"]))
        _timed("Today's lists: first", ask("Lives.GetLists", page_size=5))
        _timed("Today's lists: again", ask("Lives.GetLists", page_size=5))
        log(pl.DataFrame({"animal": "7", "event": "estrus", "time_us": now_us}))
        _timed("Today's lists: after a new event", ask("Lives.GetLists", page_size=5))


if __name__ == "__main__":
    main()
