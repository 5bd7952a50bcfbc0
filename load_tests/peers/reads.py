"""Feature reads through the gateway, beside `feast serve` on the same rows of the same Redis.

python -m infra.local python -m load_tests.peers.reads
"""

import json
import selectors
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle, product
from pathlib import Path
from typing import Any

import grpc
import httptools
import httpx
import numpy as np
import typer

from herdline.cli.compose import build_service
from herdline.domain import kinds
from herdline.domain.access import Caller
from herdline.domain.time import HOUR_US
from herdline.feature_store.definitions import definitions
from herdline.history.access import keys
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.v1.features_pb2 import GetFeaturesRequest, GetFeaturesResponse
from infra.local import servers
from infra.local.process import Process, listening
from infra.local.stack import Stack
from load_tests.peers.harness import TENANT, Meter, new_farm, operator

FARM, VIEW = "north", "animal_hourly"
HTTP_PORTS, GRPC_PORTS, FEAST_PORTS = (8080, 8090), (8081, 8091), (6566, 6567)
CONNECTIONS = 8
FEAST_WAYS = ("feature_refs", "feature_service", "precomputed_service")

Values = dict[str, dict[str, float]]
"""By animal, then feature. A gap is left out."""


class Readers:
    """Each way to read: the requests, and what their answers hold."""

    def __init__(self, key: str, names: list[str]) -> None:
        self._login, self._names = {"authorization": f"Bearer {key}"}, names

    def http(self, way: str, animals: list[str]) -> httpx.Request:
        if way == "rest":
            url = f"http://127.0.0.1:{HTTP_PORTS[0]}/v1/farms/{FARM}/features/{VIEW}"
            return httpx.Request("GET", url, params={"subjects": animals}, headers=self._login)
        entities = {"tenant": [TENANT] * len(animals), "farm": [FARM] * len(animals), "animal": animals}
        references = {"features": [f"{VIEW}:{name}" for name in self._names]}
        body = {"entities": entities, **(references if way == "feature_refs" else {"feature_service": way})}
        return httpx.Request("POST", f"http://127.0.0.1:{FEAST_PORTS[0]}/get-online-features", json=body)

    def grpc(self, channel: grpc.Channel, animals: list[str]) -> Callable[[], bytes]:
        request = GetFeaturesRequest(farm=FARM, view=VIEW, subjects=animals).SerializeToString()
        method: Any = channel.unary_unary("/herdline.v1.Features/GetFeatures")
        return partial(method, request, metadata=list(self._login.items()))

    def values(self, way: str, animals: list[str]) -> Values:
        if way == "grpc":
            with grpc.insecure_channel(f"127.0.0.1:{GRPC_PORTS[0]}") as channel:
                rows = GetFeaturesResponse.FromString(self.grpc(channel, animals)()).rows
            return {row.subject: dict(row.values) for row in rows}
        with httpx.Client(trust_env=False, timeout=60) as client:
            answer = client.send(self.http(way, animals)).raise_for_status().json()
        if way == "rest":
            return {row["subject"]: row["values"] for row in answer["rows"]}
        names = (name.removeprefix(f"{VIEW}__") for name in answer["metadata"]["feature_names"])
        columns = dict(zip(names, (result["values"] for result in answer["results"]), strict=True))
        return {
            animal: {name: columns[name][row] for name in self._names if columns[name][row] is not None}
            for row, animal in enumerate(columns["animal"])
        }

    def press(self, way: str, herds: list[list[str]], processes: int, seconds: float) -> int:
        """Keep a call under way on each connection; give how many were answered."""
        if way != "grpc":
            ports = (HTTP_PORTS if way == "rest" else FEAST_PORTS)[:processes]
            return _press_http([_on_the_wire(self.http(way, herd)) for herd in herds], ports, seconds)

        def press(port: int) -> int:
            with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
                calls, count = cycle([self.grpc(channel, herd) for herd in herds]), 0
                while time.monotonic() < deadline:
                    next(calls)()
                    count += 1
            return count

        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            return sum(pool.map(press, GRPC_PORTS[:processes] * (CONNECTIONS // processes)))


def _on_the_wire(request: httpx.Request) -> bytes:
    headers = b"".join(b"%b: %b\r\n" % pair for pair in request.headers.raw)
    return b"%b %b HTTP/1.1\r\n%b\r\n%b" % (
        request.method.encode(),
        request.url.raw_path,
        headers,
        request.read(),
    )


class _Connection:
    """A client that only counts answers, so that the two cores go to the servers."""

    def __init__(self, port: int) -> None:
        self.socket, self.answered = socket.create_connection(("127.0.0.1", port)), False
        self.parser = httptools.HttpResponseParser(self)

    def on_message_complete(self) -> None:
        self.answered = True


def _press_http(requests: list[bytes], ports: tuple[int, ...], seconds: float) -> int:
    upcoming, count, deadline = cycle(requests), 0, time.monotonic() + seconds
    with selectors.DefaultSelector() as waiting, ExitStack() as sockets:
        for port in ports * (CONNECTIONS // len(ports)):
            own = _Connection(port)
            waiting.register(sockets.enter_context(own.socket), selectors.EVENT_READ, own)
            own.socket.sendall(next(upcoming))
        while waiting.get_map():
            for key, _ in waiting.select():
                own = key.data
                if not (data := own.socket.recv(1 << 18)):
                    raise RuntimeError("a server closed its connection")
                own.parser.feed_data(data)
                if own.answered:
                    if (status := own.parser.get_status_code()) != 200:
                        raise RuntimeError(f"a server answered {status}")
                    own.answered, count = False, count + 1
                    if time.monotonic() < deadline:
                        own.socket.sendall(next(upcoming))
                    else:
                        waiting.unregister(own.socket)
    return count


def _fill(stack: Stack, plan: Plan) -> tuple[str, list[str]]:
    """Two days of tags' reports, worked through in this process. Give a key, and the farm's features."""
    call = operator(stack)
    new_farm(call, FARM)
    pipeline = build_service(stack.settings.model_copy(update={"profile": "embedded"})).pipeline
    farm, now_us = pipeline.history.tenant(TENANT).farm(FARM), pipeline.history.clock()
    activity = simulated.sensors(plan, now_us - 48 * HOUR_US, now_us)[kinds.ACTIVITY]
    pipeline.ingest(farm, simulated.checked({kinds.ACTIVITY: activity}))
    pipeline.drain(farm)
    rows = call.ask_all("Features.GetFeatures", farm=FARM, view=VIEW)
    return keys.create(pipeline.history, Caller(TENANT), "reads"), sorted(
        {n for row in rows for n in row.values}
    )


def _start_feast(stack: Stack, names: list[str]) -> list[Process]:
    from feast import FeatureService, FeatureStore

    (repo := stack.folder / "feature_repo").mkdir()
    text = (Path(__file__).parents[2] / "feature_repo/feature_store.cluster.yaml").read_text()
    text = text.replace("${HERDLINE_DATA_DIR}/feast", str(repo))
    (repo / "feature_store.yaml").write_text(
        text.replace("${FEAST_REDIS}", f"127.0.0.1:{servers.REDIS_PORT}")
    )
    store, objects = FeatureStore(str(repo)), definitions(stack.settings.data_dir)
    chosen = [objects[VIEW][names]]
    precomputed = FeatureService(
        name="precomputed_service", features=chosen, precompute_online=True, precompute_omit_names=True
    )
    store.apply([*objects.values(), FeatureService(name="feature_service", features=chosen), precomputed])
    if not store.precompute_feature_service(precomputed.name):
        raise RuntimeError("Feast precomputed no vector")
    command = [servers.BIN / "feast", "--chdir", repo, "serve", "--no-access-log", "--gc-freeze"]
    command += ["--max-requests=0", "--max-requests-jitter=0", "--registry_ttl_sec=3600"]
    return [
        stack.add(f"feast-{n}", Process([*command, f"--port={port}"], repo / f"{n}.log", listening(port)))
        for n, port in enumerate(FEAST_PORTS)
    ]


def main(animals: int = 1000, batch: int = 100, seconds: float = 2.5) -> None:
    plan, random = Plan(animals=animals), np.random.default_rng(0)
    with Stack() as stack:
        stack.start_servers()
        key, names = _fill(stack, plan)
        for n, (http_port, grpc_port) in enumerate(zip(HTTP_PORTS, GRPC_PORTS, strict=True)):
            settings = {"HTTP_PORT": http_port, "GRPC_PORT": grpc_port, "TENANT_CALLS_PER_S": 10**6}
            stack.run("gateway", f"gateway-{n}", **{f"HERDLINE_{k}": str(v) for k, v in settings.items()})
        for process in (*_start_feast(stack, names), *stack.processes.values()):
            process.wait_ready()

        readers, ways = Readers(key, names), ("rest", "grpc", *FEAST_WAYS)
        for first in range(0, animals, batch):
            ours, *others = (readers.values(way, plan.animal_names[first : first + batch]) for way in ways)
            if not all(ours.values()) or any(other != ours for other in others):
                raise RuntimeError("the servers gave different features")
        for way in ways:
            readers.press(way, [plan.animal_names[:1]], 2, 0.5)

        results = []
        for size, processes in product((1, batch), (1, 2)):
            herds = [random.choice(plan.animal_names, size, replace=False).tolist() for _ in range(100)]
            meters = {way: Meter(stack) for way in ways}
            for way, meter in meters.items():
                with meter.timing():
                    meter.count = size * readers.press(way, herds, processes, seconds)
            best = max(meters[way].per_s for way in FEAST_WAYS)
            ratios = {
                f"{way}_over_best_feast": round(meters[way].per_s / best, 1) for way in ("rest", "grpc")
            }
            rows = {way: meter.figures() for way, meter in meters.items()}
            results.append({"animals_a_call": size, "processes": processes, **ratios, "rows": rows})
    print(
        json.dumps({"animals": animals, "features": len(names), "same": True, "results": results}, indent=1)
    )


if __name__ == "__main__":
    typer.run(main)
