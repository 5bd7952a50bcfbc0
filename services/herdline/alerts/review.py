"""An alert is a conclusion from the present record. When the past has changed, each sign is judged again as of then."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from herdline.alerts import signs
from herdline.alerts.context import Context
from herdline.alerts.due import CORRECTED_US
from herdline.alerts.rule import MATING, all_rules
from herdline.domain.alerts import Alert, AlertKind, Sign

_STILL_STANDS = 0.9
"""Herd mates' reports trickle in and move every strength a little, which must not withdraw an alert."""


class Review:
    def __init__(self, now: Context, context_at: Callable[[int], Context], changed_us: int) -> None:
        self._now, self._changed_us = now, changed_us
        self._context_at = cache(context_at)

    def __call__(self, alert: Alert, sign: Sign) -> Sign | None:
        """The sign as the record now shows it, or None if it no longer does."""
        job, now_us = all_rules()[sign.rule].job, self._now.now_us
        if sign.seen_us > now_us:
            return None  # The machine's clock was ahead.
        if self._changed_us >= sign.seen_us or job == MATING or now_us - sign.seen_us > signs.UNKNOWN_US:
            return sign
        last = self._again(alert, sign, sign.seen_us)
        # A sensor's fault has no peak, and may have begun long ago.
        same_peak = self._changed_us >= sign.peak_us or now_us - sign.peak_us > signs.UNKNOWN_US
        if alert.kind is AlertKind.SENSOR or sign.peak_us == sign.seen_us:
            peak = last
        else:
            peak = sign if same_peak else self._again(alert, sign, sign.peak_us)
        words, worst = last or peak, peak or last
        if not words or not worst:
            return None
        severity = max(words.severity, worst.severity)
        judged = replace(words, peak_us=worst.peak_us, peak=worst.peak, severity=severity)
        return replace(judged, strength=sign.strength, held_us=sign.held_us)

    def _again(self, alert: Alert, sign: Sign, time_us: int) -> Sign | None:
        (subject, row), now = alert.subject, self._now
        context = (
            now if time_us == now.read_until_us(all_rules()[sign.rule].job) else self._context_at(time_us)
        )
        evidence = context.evidence(sign.rule).get(subject)
        if context is now and context.has_ended(sign.rule, subject)[row] and self._ended_since(alert, sign):
            return sign
        if evidence is None or not evidence.strength[row] >= (
            1 if self._changed_us == CORRECTED_US else _STILL_STANDS
        ):
            return None
        return signs.seen(context, evidence, row) if evidence.strength[row] >= 1 else sign

    def _ended_since(self, alert: Alert, sign: Sign) -> bool:
        """Whether it was true until something within this step ended it, such as the calving that it foretold."""
        subject, row = alert.subject
        return not self._context_at(sign.seen_us - 1).has_ended(sign.rule, subject)[row]
