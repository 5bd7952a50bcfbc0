"""A data folder: the service runs in this process, and does at once the work that a server would do later."""

import threading
import time
from pathlib import Path
from typing import Any

from google.api import annotations_pb2
from google.protobuf.descriptor import MethodDescriptor

from herdline.cli.compose import build_service
from herdline.client.transport import Transport
from herdline.domain.access import Caller
from herdline.domain.errors import InvalidError
from herdline.runtime.settings import Settings
from herdline.service.core import Call
from herdline.worker import trainer
from herdline.worker.chores import training


class Folder(Transport):
    def __init__(self, path: Path, tenant: str | None) -> None:
        if path.is_file():
            raise InvalidError(f"{path} is a file; give the data folder")
        # The folder is meant, even where the environment names a cluster.
        own = {"profile": "embedded", "database_url": None, "redis_url": None, "kafka_servers": ""}
        settings = Settings(data_dir=path, train_automatically=False, **own)  # type: ignore[arg-type]
        self._call = Call(build_service(settings), Caller(tenant or settings.tenant))

    def send(self, name: str, method: MethodDescriptor, request: Any) -> Any:
        answer = self._call.service.call(self._call.caller, name, request)
        if method.server_streaming:
            return b"".join(part.data for part in answer)
        if method.GetOptions().Extensions[annotations_pb2.http].WhichOneof("pattern") != "get":
            self._drain({getattr(request, "farm", ""), *getattr(answer, "farms", ())})
        return answer

    def let_work(self, farm: str) -> None:
        interrupted = threading.Event()
        with trainer.in_this_process():
            training.run(self._call.service, interrupted)
        if interrupted.is_set():
            raise KeyboardInterrupt
        self._drain({farm})
        time.sleep(0.05)  # A server on the same folder may have taken the work.

    def close(self) -> None:
        self._call.service.pipeline.history.close()

    def _drain(self, names: set[str]) -> None:
        for farm in self._call.tenant.farms():
            if farm.farm.name in names:
                self._call.service.pipeline.drain(farm)
