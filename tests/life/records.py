"""Short ways to write an animal's record and events. Days count from today, 15 June 2026."""

from datetime import date, timedelta

from tests.rig import us

TODAY = date(2026, 6, 15)


def day(days: int) -> str:
    return (TODAY + timedelta(days)).isoformat()


def midnight_us(days: int) -> int:
    return us(day(days))


def event(animal, days, name, state=None, at="08:00", **more):
    return {"animal": animal, "time": f"{day(days)}T{at}:00Z", "event": name, "state": state, **more}
