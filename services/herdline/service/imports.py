"""Files into history."""

from dataclasses import dataclass, field
from pathlib import Path

from herdline.domain.progress import Progress, silent
from herdline.domain.readings import Reject
from herdline.history.farm_history import FarmHistory
from herdline.history.readings import save_rejects
from herdline.importers import files
from herdline.pipeline.pipeline import Pipeline

_REJECTS_LISTED_MAX = 1000


@dataclass
class Imported:
    kind: str = ""
    accepted: int = 0
    rejected: int = 0
    rejects: list[Reject] = field(default_factory=list)
    """The first of them."""


def import_file(pipeline: Pipeline, farm: FarmHistory, path: Path, progress: Progress = silent) -> Imported:
    """Store a file's good rows. What they make due is left to `Pipeline.drain` or a running server."""
    result = Imported()
    progress(path.name, 0, 1)
    for part in files.read(path, farm.farm.timezone, farm.clock()):
        rejects = part.readings.rejects
        with farm.write() as tx:
            pipeline.store(tx, part.readings)
            save_rejects(tx, [(path.name, reject) for reject in rejects])
        result.kind = part.kind.name
        result.accepted += part.readings.accepted
        result.rejected += len(rejects)
        result.rejects += rejects[: _REJECTS_LISTED_MAX - len(result.rejects)]
        progress(path.name, part.done, 1)
    return result
