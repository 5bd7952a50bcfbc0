"""What release 0.1.0 stored for a simulated farm, and what it then answered. See `make_0_1_0.py`."""

import json
import math
import tarfile
from pathlib import Path

from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from kafka.consumer.fetcher import ConsumerRecord

from herdline.service.core import methods
from herdline.stream import messages, positions

_WORDING = (".not_enough_data", ".explanation", ".title")
"""Sentences that are made for each answer, and are not stored. A later release may word them otherwise."""


class Release:
    """`folder` has `data/`, `backup.zip`, `bundles/FAMILY.zip` and `kafka/OFFSET`. The farm is `north`."""

    def __init__(self, folder: Path):
        with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
        self.folder, self.expected = folder, json.loads((folder / "expected.json").read_text())
        self.now_us = self.expected["now_us"]

    def differences(self, farm, stage: str) -> list[str]:
        """Where the farm answers otherwise than the release did.

        The stage is `stored` (before any work), `live` (once what was due is done) or `later` (after `go_on`).
        """
        found = []
        for asked in self.expected[stage]:
            method, then = asked["method"], asked["response"]
            request = json_format.ParseDict(asked["request"], GetMessageClass(methods()[method].input_type)())
            response = farm.rig.service.call(farm.caller, method, request)
            now = json_format.MessageToDict(response, True, preserving_proto_field_name=True)
            if method == "Alerts.ListAlertRules":
                then, now = ({r["name"]: _choice(r) for r in a["rules"] if r["changed"]} for a in (then, now))
            found += [*_differences(then, now, f"{method} {asked['request']} ")][:3]
        return found

    def go_on(self, farm):
        """An hour later, the topic has two more messages."""
        farm.rig.clock.now_us = self.expected["later_us"]
        sent_ms, topic_id = self.expected["later_us"] // 1000, self.expected["topic_id"]
        with farm.history.read() as tx:
            assert positions.stored(tx.state, topic_id, 0).offset == 0
        blank = ConsumerRecord(*[None] * len(ConsumerRecord._fields))
        records = [
            blank._replace(value=path.read_bytes(), offset=int(path.name), timestamp=sent_ms, topic="")
            for path in sorted((self.folder / "kafka").iterdir())
        ]
        messages.take(farm.rig.pipeline, farm.history, topic_id, records)
        farm.drain()


def _choice(rule):
    return {"enabled": rule["enabled"], **{n: rule[n] for n in ("threshold", "hours") if rule[f"own_{n}"]}}


def _differences(then, now, place):
    """An answer may have gained fields since, but may not have lost or changed any."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            yield from _differences(value, now.get(name), f"{place}.{name}")
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield f"{place} had {len(then)} items, and has {len(now)}"
        for index, pair in enumerate(zip(then, now, strict=False)):
            yield from _differences(*pair, f"{place}[{index}]")
    elif isinstance(then, float) and isinstance(now, float):
        if not math.isclose(then, now, rel_tol=1e-4, abs_tol=1e-4):
            yield f"{place} was {then}, and is {now}"
    elif place.endswith(_WORDING):
        if bool(then) != bool(now):
            yield f"{place} was {then!r}, and is {now!r}"
    elif then != now:
        yield f"{place} was {then!r:.200}, and is {now!r:.200}"
