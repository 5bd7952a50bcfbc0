"""One training in a process of its own, so that it takes neither the server's memory nor its turn on a core.

The child only reads history. Its imports are late, so that they too happen at low priority.
"""

import multiprocessing
import os
import signal
import threading
import time
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from herdline.domain.errors import HerdlineError, NotEnoughDataError, UnavailableError

if TYPE_CHECKING:
    from herdline.runtime.settings import Settings
    from herdline.training.train import Candidate

_EXAMPLES_MIN = 300


def train_apart(
    settings: "Settings", farm_id: int, family: str, stop: threading.Event
) -> "tuple[Candidate, int]":
    """The next model, and the version that it was judged against."""
    # A fork would copy the locks of gRPC's and the database's threads, but not the threads.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    arguments = theirs, settings.history_url, settings.train_threads, farm_id, family
    child = context.Process(target=_child, args=arguments, name=f"train-{family}", daemon=True)
    deadline = time.monotonic() + settings.train_minutes_max * 60
    with ours:
        with theirs:
            child.start()
        try:
            while not ours.poll(0.2):
                if stop.is_set():
                    raise UnavailableError("training was interrupted")
                if time.monotonic() > deadline:
                    raise UnavailableError(f"training was stopped after {settings.train_minutes_max} minutes")
            result = ours.recv()
        except EOFError:
            raise UnavailableError(
                "training failed or ran out of memory; the worker's log has more"
            ) from None
        finally:
            child.kill()
            child.join()
    if isinstance(result, HerdlineError):
        raise result
    return result


def _child(answer: Connection, url: str, threads: int, farm_id: int, family: str) -> None:
    # Ctrl-C reaches the whole process group, and the parent ends this.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(19)
    names = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"
    os.environ.update(dict.fromkeys(names, str(threads)))
    try:
        answer.send(next_model(url, farm_id, family))
    except HerdlineError as error:
        answer.send(error)


def next_model(url: str, farm_id: int, family: str) -> "tuple[Candidate, int]":
    """The live model's recipe again on all that there is now; for a first model, the family's default."""
    from herdline.history import reader
    from herdline.history.database import History
    from herdline.service.models import live_model
    from herdline.training import train
    from herdline.training.recipe import Recipe

    with History(url).farm(farm_id).read() as tx:
        data, live, rival = reader.farm_data(tx), live_model(tx, family), tx.state.live.get(family, 0)
    recipe = Recipe.behind(live.manifest) if live else Recipe.of(family)
    params = recipe.params(data)
    examples = recipe.family.examples(data, params)
    if len(examples) < _EXAMPLES_MIN:
        raise NotEnoughDataError(f"{len(examples)} examples are too few; it waits for {_EXAMPLES_MIN}")
    if live and live.params == params and not train.newest_data(examples, params, live):
        raise NotEnoughDataError("too little is new since the live model was trained")
    return train.train_on(data, examples, params, recipe, live=live), rival
