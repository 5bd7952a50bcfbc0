"""Letting small messages gather. Storing one report costs nearly as much as storing a hundred."""

from kafka.consumer.fetcher import ConsumerRecord

SMALL_BYTES = 4000
APART_S = 0.04
"""Small batches are stored this far apart, whatever their farm, so a trickle goes at once and a rush gathers."""
HELD_S_MAX = 0.5

Polled = dict[str, list[ConsumerRecord]]


def is_small(records: list[ConsumerRecord]) -> bool:
    return sum(record.serialized_value_size for record in records) <= SMALL_BYTES


class Gathering:
    def __init__(self) -> None:
        self._held: dict[str, tuple[float, list[ConsumerRecord]]] = {}
        self._next_s = 0.0

    def __bool__(self) -> bool:
        return bool(self._held)

    def due(self, polled: Polled, now_s: float) -> Polled:
        """The messages to store now, each topic's in order."""
        for topic, records in polled.items():
            held = self._held.setdefault(topic, (now_s, []))[1]
            # After a rebalance the consumer may go back over what is held.
            newest = held[-1].offset if held else -1
            held += [record for record in records if record.offset > newest]
        due = {}
        for topic, (since_s, records) in list(self._held.items()):
            if is_small(records):
                if now_s < min(self._next_s, since_s + HELD_S_MAX):
                    continue
                self._next_s = now_s + APART_S
            due[topic] = self._held.pop(topic)[1]
        return due

    def drop(self, topic: str) -> None:
        self._held.pop(topic, None)
