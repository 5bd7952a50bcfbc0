"""Simulated farms, each with a behavior model of its own, set up in a process that then frees its memory."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from herdline.domain.access import Caller
from herdline.domain.time import SECOND_US
from herdline.runtime.settings import Settings
from herdline.simulator.plan import Plan

TENANT = "load"


def plans(farms: int, collars: int) -> dict[str, Plan]:
    sizes = (collars // farms + (number < collars % farms) for number in range(farms))
    return {f"farm-{number:02}": Plan(seed=number, animals=size) for number, size in enumerate(sizes) if size}


def set_up(settings: Settings, farms: dict[str, Plan]) -> str:
    """Make and train the farms; give a key to them."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_set_up, settings, farms).result()


def _set_up(settings: Settings, farms: dict[str, Plan]) -> str:
    from herdline.cli.compose import build_service
    from herdline.history import keys
    from herdline.service.models import train_model
    from herdline.simulator.farm import collar_readings
    from herdline.training.recipe import Recipe

    service = build_service(settings)
    history = service.pipeline.history
    earlier_s = history.clock() // SECOND_US - 7200
    for name, plan in farms.items():
        farm = history.tenant(TENANT).create_farm(
            name, plan.timezone, simulated=True, prepare=service.inlet.open
        )
        service.pipeline.ingest(
            farm, collar_readings(plan, min(plan.animals, 6), earlier_s, earlier_s + 600, labelled=True)
        )
        if not train_model(farm, Recipe.of("behavior")).live:
            raise RuntimeError(f"{name}'s trained model did not beat the baseline")
    return keys.create(history, Caller(TENANT), "load test")
