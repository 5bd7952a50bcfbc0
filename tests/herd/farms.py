"""Short ways to put readings and records on a farm, and to see whose they are."""

from herdline.domain.time import HOUR_US
from herdline.wire.times import stamp
from tests.rig import NOW_US, iso

TAG, NEW_TAG, THIRD_TAG = "982000123456781", "982000123456782", "982000123456783"


def ago(hours):
    return stamp(NOW_US - int(hours * HOUR_US))


def text_ago(hours):
    return iso(NOW_US - int(hours * HOUR_US))


def hourly(first, last=1, plus=0, **who):
    """A report for each hour from `first` hours ago to `last`. Its steps say how long ago it was."""
    return [
        {**who, "time": text_ago(hours), "period_s": 3600, "steps": hours + plus}
        for hours in range(first, last - 1, -1)
    ]


def assign(farm, device, start, end=None, **holder):
    times = {"start": ago(start), "end": None if end is None else ago(end)}
    farm.call("Farms.AssignDevice", assignment={"device": device, **holder, **times})
    farm.drain()


def change(farm, method, **fields):
    answer = farm.call(method, **fields)
    farm.drain()
    return answer


def steps_by_owner(farm):
    found = {}
    for reading in farm.call("Readings.ListReadings", kind="activity").batch.activity:
        found.setdefault(reading.animal, []).append(reading.steps)
    return found


def newest_steps(farm):
    return {name: values["steps"] for name, (_, values) in farm.online("animal_hourly").items()}


def animals(farm):
    return {animal.name: animal for animal in farm.call("Herds.ListAnimals").animals}


def holders(farm):
    return {device.name: device.animal or device.barn for device in farm.call("Herds.ListDevices").devices}
