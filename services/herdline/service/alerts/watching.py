"""What the worklist says when nothing feeds it."""

from zoneinfo import ZoneInfo

from herdline.domain.time import from_us
from herdline.history.farm_history import Tx
from herdline.history.readings.watching import unwatched
from herdline.v1.alerts_pb2 import Worklist
from herdline.wire.times import stamp


def note_if_unwatched(tx: Tx, worklist: Worklist) -> None:
    if not (gap := unwatched(tx)):
        return
    if not gap.since_us:
        worklist.not_watched = "Nothing is being watched: no sensor has reported yet."
        return
    since = from_us(gap.since_us).astimezone(ZoneInfo(tx.farm.timezone))
    what, sensor = ("No animal", "animal's sensor") if gap.only_animals else ("Nothing", "sensor")
    when = f"{since.day} {since:%B %Y, %H:%M}"
    worklist.not_watched = f"{what} is being watched: no {sensor} has reported since {when}."
    worklist.not_watched_since.CopyFrom(stamp(gap.since_us))
