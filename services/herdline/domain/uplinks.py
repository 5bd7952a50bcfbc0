"""A LoRaWAN device's message, whichever network server it came through, and what is remembered between messages."""

import base64
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from herdline.domain.time import HOUR_US

EUI_SEPARATORS = r"[-: ]"
_FRAMES_KEPT = 16
_RETRANSMITTED_WITHIN_US = HOUR_US
"""A device may send a frame 15 times, and its duty cycle can put minutes between them."""


class Uplink(BaseModel):
    eui: str
    """In lower-case hexadecimal. For a device that has none, its id in the network server."""
    types: list[str]
    """The names that its device type may have, the most exact first."""
    time_us: int
    """When the network received it, to the second."""
    port: int = 0
    frame: str = ""
    """The same for each transmission of one frame. Empty if that cannot be told."""
    decoded: dict[str, Any] | None = None
    """None in a report of the device's status."""
    battery: tuple[int, float] | None = None
    """The time and the percentage of the newest level that the network server knows."""


@dataclass
class Device:
    name: str
    frames: dict[str, int] = field(default_factory=dict)
    """When each of its last few frames was first received."""
    totals: dict[str, tuple[int, int, float]] = field(default_factory=dict)
    """For each column that comes from a running total: the last one's time, its period's end, and its value."""
    battery: tuple[int, float] | None = None
    """A level that waits for a reading to carry it: its time and its percentage."""

    def first_received_us(self, uplink: Uplink) -> int:
        """A retransmission gets its first copy's time. Its readings then have the same keys, and count once."""
        first_us = self.frames.get(uplink.frame, 0)
        if abs(uplink.time_us - first_us) <= _RETRANSMITTED_WITHIN_US:
            return first_us
        if uplink.frame:
            self.frames = dict([*self.frames.items(), (uplink.frame, uplink.time_us)][-_FRAMES_KEPT:])
        return uplink.time_us


def eui_of(text: str) -> str:
    """In lower-case hexadecimal, from either case, with or without separators, or from base64. Empty if it is none."""
    if re.fullmatch(r"[A-Za-z0-9+/]{11}=", text):
        return base64.b64decode(text).hex()
    digits = re.sub(EUI_SEPARATORS, "", text).lower()
    return digits if re.fullmatch(r"[0-9a-f]{16}", digits) else ""
