"""What ICAR costs, in CPU time, through a real gateway: `python -m load_tests.icar --animals 200 2000`.

The client's thread is left out, and so are the features and alerts that follow.
"""

import argparse
import gc
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.alerts import Alert, AlertKind, Change, Severity, Sign
from herdline.domain.time import HOUR_US, from_us
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.history.alerts import alert_rows
from herdline.history.farm_history import FarmHistory
from herdline.runtime.clock import ManualClock, wall_clock
from herdline.runtime.settings import Settings

Json = dict[str, Any]
_NOW_US = wall_clock() // HOUR_US * HOUR_US
_METRICS = ("RuminationTime", "EatingTime", "StepCount")


def _ago(hours: int) -> str:
    return from_us(_NOW_US - hours * HOUR_US).isoformat()


def _about(cow: int, name: object, field: str = "animal", **fields: Any) -> Json:
    meta = {"source": "com.example.herd", "sourceId": f"{cow}-{name}", "modified": _ago(0)}
    return {"meta": meta, field: {"scheme": "std.iso.11785", "id": f"826{cow:012}"}, **fields}


def _milking(cow: int, number: int, later_h: int = 0) -> Json:
    return _about(
        cow,
        number,
        milkingStartingDateTime=_ago(10 * number + 5 - later_h),
        milkingMilkWeight={"unitCode": "KGM", "value": 12 + cow % 7},
        milkCharacteristics=[{"characteristic": "AVGCOND", "value": "5.2"}],
    )


def _summary(cow: int) -> Json:
    metrics = [{"scheme": "org.icar.activities", "id": name} for name in _METRICS]
    statistics = [
        {"startDateTime": _ago(hours), "duration": "PT1H", "metric": metric, "value": 10 + hours}
        for hours in range(1, 25)
        for metric in metrics
    ]
    return _about(cow, "day", statistics=statistics)


def _measure(http: httpx.Client, farm: FarmHistory, animals: int) -> dict[str, float]:
    place, cows, found = f"locations/herdline.farm/{farm.farm.name}", range(1, animals + 1), {}

    gc.freeze()  # As a server does once it has started.

    def others_s() -> float:
        return time.process_time() - time.thread_time()

    def post(what: str, collection: str, resources: Sequence[Json], size: int = 5000) -> None:
        started = others_s()
        for first in range(0, len(resources), size):
            body = json.dumps(resources[first : first + size])
            answer = http.post(f"/icar/batches/{place}/{collection}", content=body)
            assert not any(result["messages"] for result in answer.json()), answer.text[:500]
        found[what] = others_s() - started

    def fetch(what: str, query: str) -> list[Json]:
        started, url, members = others_s(), f"/icar/{place}/attention-events?{query}", list[Json]()
        while url:
            page = http.get(url).json()
            url, members = page["view"].get("next"), members + page["member"]
        found[what] = others_s() - started
        return members

    herd = [_about(cow, "", "identifier", managementTag=str(cow), specie="Cattle") for cow in cows]
    post("every animal", "animals", herd)
    post("every animal again", "animals", herd)
    post("every animal's arrival", "arrivals", [_about(cow, "", eventDateTime=_ago(9000)) for cow in cows])
    post("every animal's collar", "devices", [_about(cow, "", id=f"collar-{cow}") for cow in cows])
    post(
        "a day's summaries, 72 values an animal",
        "observation-summary-metrics",
        list(map(_summary, cows)),
        250,
    )
    post("5 milkings an animal", "milking-visits", [_milking(cow, n) for cow in cows for n in range(5)])
    post("one milking an animal moved in time", "milking-visits", [_milking(cow, 0, 1) for cow in cows])
    post("one new milking", "milking-visits", [_milking(1, 5)])
    post("one milking moved in time", "milking-visits", [_milking(1, 5, 1)])
    signs = (Sign("fever", "fever", "Body temperature was 40.1 °C.", 1.5, _NOW_US),)
    for some in (cows[1:], cows[:1]):
        alerts = (
            Alert(cow, AlertKind.HEALTH, cow, 0, Severity.WARNING, signs, _NOW_US, _NOW_US) for cow in some
        )
        with farm.write() as tx:
            alert_rows.record(tx, [Change("", alert) for alert in alerts])
    everything = fetch("fetch an attention event for every animal", "page-size=1000")
    last = fetch("poll, with one change", f"meta-modified-from={everything[-1]['meta']['modified']}")
    assert (len(everything), len(last)) == (animals, 1)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--animals", type=int, nargs="+", default=[200, 2000])
    sizes = parser.parse_args().animals
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), http_port=0, grpc_port=0, tenant_ingest_mb_per_s=1000)
        service = build_service(settings, ManualClock(_NOW_US))
        history = service.pipeline.history
        # The first farm pays for what is loaded on first use, and is not shown.
        farms = [history.tenant("default").create_farm(f"farm-{n}", "UTC") for n in range(len(sizes) + 1)]
        key = {"Authorization": f"Bearer {keys.create(history, Caller('default'), 'load')}"}
        with (
            serving(service) as at,
            httpx.Client(base_url=at.http, headers=key, timeout=300, trust_env=False) as http,
        ):
            columns = [_measure(http, farm, size) for farm, size in zip(farms, (2, *sizes), strict=True)][1:]
    print(f"{'CPU seconds, by the number of animals':45}", *(f"{size:>9,}" for size in sizes))
    for what in columns[0]:
        print(f"{what:45}", *(f"{column[what]:9.3f}" for column in columns))


if __name__ == "__main__":
    main()
