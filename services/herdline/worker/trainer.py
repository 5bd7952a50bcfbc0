"""Fitting in a process of its own, so that it takes neither the server's memory nor its turn on a core.

The child only reads history. Its imports are late, so that they too happen at low priority.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, TypeVar

from herdline.domain.errors import HerdlineError, NotEnoughDataError, UnavailableError

if TYPE_CHECKING:
    from herdline.history.models.model_records import Request
    from herdline.runtime.settings import Settings
    from herdline.training.train import Candidate

Result = TypeVar("Result")

_EXAMPLES_MIN = 300
CLAIM_US = 60_000_000
"""How long a worker's claim on a training or an evaluation outlives its last renewal."""
RENEW_EVERY_S = 15.0
Renew = Callable[[], bool]
"""Extends the worker's claim on the work, and says whether it still has it."""
_here: ContextVar[bool] = ContextVar("here", default=False)


@contextmanager
def in_this_process() -> Iterator[None]:
    """For someone's own script or notebook: it has no server to spare, and a child would run the script again."""
    token = _here.set(True)
    try:
        yield
    finally:
        _here.reset(token)


def train_apart(
    settings: "Settings",
    farm_id: int,
    family: str,
    request: "Request | None",
    stop: threading.Event,
    renew: Renew,
) -> "tuple[Candidate, int]":
    """The next model, and the version that it was judged against."""
    return apart(
        settings, "training", stop, renew, next_model, settings.history_url, farm_id, family, request
    )


def apart(
    settings: "Settings",
    what: str,
    stop: threading.Event,
    renew: Renew,
    work: Callable[..., Result],
    *arguments: object,
) -> Result:
    if _here.get():
        return _run_here(what, stop, work, *arguments)
    # A fork would copy the locks of gRPC's and the database's threads, but not the threads.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    # Pickled here, because unpickling imports NumPy, which must find its thread limit already set.
    given = theirs, settings.train_threads, pickle.dumps((work, arguments))
    child = context.Process(target=_child, args=given, name=what, daemon=True)
    renewed = time.monotonic()
    deadline = renewed + settings.train_minutes_max * 60
    with ours:
        with theirs:
            child.start()
        try:
            while not ours.poll(0.2):
                if stop.is_set():
                    raise UnavailableError(f"{what} was interrupted")
                if time.monotonic() > deadline:
                    raise UnavailableError(f"{what} was stopped after {settings.train_minutes_max} minutes")
                if time.monotonic() > renewed + RENEW_EVERY_S:
                    renewed = time.monotonic()
                    if not _still_claimed(renew):
                        raise UnavailableError(f"{what} was taken over by another worker")
            result = ours.recv()
        except EOFError:
            raise UnavailableError(f"{what} failed or ran out of memory; the worker's log has more") from None
        finally:
            child.kill()
            child.join()
    if isinstance(result, HerdlineError):
        raise result
    return result


def _run_here(what: str, stop: threading.Event, work: Callable[..., Result], *arguments: object) -> Result:
    """It ends as a child would, so that the claim on the work is given up. Ctrl-C sets `stop`."""
    try:
        return work(*arguments)
    except HerdlineError:
        raise
    except KeyboardInterrupt:
        stop.set()
        raise UnavailableError(f"{what} was interrupted") from None
    except Exception as error:
        raise UnavailableError(f"{what} failed: {error!r}") from error


def _still_claimed(renew: Renew) -> bool:
    """While history is down no other worker can claim it either."""
    with suppress(UnavailableError):
        return renew()
    return True


def _end_with_parent() -> None:
    """A parent that is killed cannot end its child, but its end of their pipe closes."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _child(answer: Connection, threads: int, job: bytes) -> None:
    # Ctrl-C reaches the whole process group, and the parent ends this.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(19)
    names = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"
    os.environ.update(dict.fromkeys(names, str(threads)))
    work, arguments = pickle.loads(job)
    try:
        answer.send(work(*arguments))
    except HerdlineError as error:
        answer.send(error)


def next_model(url: str, farm_id: int, family: str, request: "Request | None") -> "tuple[Candidate, int]":
    """What was asked for; else the live model's recipe on all that there is now; else the family's default."""
    from herdline.history.database import History
    from herdline.history.readings import reader
    from herdline.service.models.training import farm_data, live_model, model_to_start_from, scheduled_recipe
    from herdline.training import train
    from herdline.training.pooling import Material
    from herdline.training.recipe import Recipe
    from herdline.training.sampling import training_examples

    history = History(url)
    with history.farm(farm_id).read() as tx:
        data, live, rival = reader.farm_data(tx), live_model(tx, family), tx.state.live.get(family, 0)
    if request:
        source_id = request.source_id
        start = model_to_start_from(history.farm(source_id), tx.history, family) if source_id else None
        asked = Recipe.of(family, request.architecture, request.settings, request.seed, start)
        asked.architecture.check_can_train()
        others = [farm_data(history.farm(other_id)) for other_id in request.other_ids]
        return train.train(data, asked, live=live, trials=request.trials, others=others), rival
    recipe = scheduled_recipe(data, family, live)
    recipe.architecture.check_can_train()
    params = recipe.params(data)
    examples = training_examples(data, recipe.family, params)
    if len(examples) < _EXAMPLES_MIN:
        raise NotEnoughDataError(f"{len(examples)} examples are too few; it waits for {_EXAMPLES_MIN}")
    if live and live.params == params and not train.newest_data(examples, params, live):
        raise NotEnoughDataError("too little is new since the live model was trained")
    return train.train_on(data, Material(params, examples), recipe, live=live), rival
