"""After any mix of writes and corrections, a farm equals one that was only ever given what still stands."""

import random
from dataclasses import dataclass, field

import pytest

from herdline.domain.kinds import ANIMALS
from herdline.domain.time import DAY_US
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.v1.readings_pb2 import Event
from tests.corrections.farms import ago, alerts, assert_same, at, import_rows
from tests.rig import NOW_US

PLAN = Plan(seed=1, animals=3, timezone="Europe/Rome", calm=True)
HOURS = range(1, 8)
"""Few times, so that writes often meet. The simulated past ends before them."""
VALUES = {
    "activity": {"rumination_min": (0, 25), "steps": (10, 900), "body_temp_c": (38.6, 41.5)},
    "water": {"water_l": (4, 9), "duration_s": (30, 60)},
    "weights": {"weight_kg": (480, 650)},
    "climate": {"temp_c": (18, 36), "rh_pct": (60, 90), "nh3_ppm": (3, 45)},
    "weather": {"temp_c": (5, 30), "precip_mm": (0, 8)},
    "events": {"note": ("a", "b")},
    "animals": {"barn": (), "breed": ("Angus", "Jersey")},
}
"""Two values a column, so that a write often repeats another's."""


@dataclass
class Write:
    kind: str
    rows: list[dict]
    import_number: int = 0


@dataclass
class Story:
    """Random edits of a farm, and beside them a plain list of the writes that still stand."""

    farm: object
    chance: random.Random
    animals: list[str]
    barns: list[str]
    writes: list[Write] = field(default_factory=list)
    named: dict[int, str] = field(default_factory=dict)
    """The animal that each standing import invented."""
    mends: dict[str, tuple[str, dict]] = field(default_factory=dict)

    def rows(self, kind, animals):
        pick = self.chance.choice
        choices = VALUES[kind] | ({"barn": self.barns} if kind == "animals" else {})
        columns = self.chance.sample(list(choices), self.chance.randint(1, len(choices)))
        senders = {"climate": [{"barn": self.barns[0]}], "weather": [{}]}.get(kind) or [
            {"animal": a} for a in animals
        ]
        fixed = {"activity": {"period_s": 3600}, "water": {"period_s": 0}, "weather": {"period_s": 3600}}
        fixed = fixed.get(kind, {"event": pick(("treatment", "insemination"))} if kind == "events" else {})
        hours = self.chance.sample(HOURS, 1 if kind in ("events", "animals") else 5)
        values = {name: pick(choices[name]) for name in columns}
        return [{**sender, "time": ago(hour), **fixed, **values} for sender in senders for hour in hours]

    def send(self, kind):
        rows = self.rows(kind, [self.chance.choice(self.animals)])
        self.farm.send(drain=False, **{kind: rows})
        self.writes.append(Write(kind, rows))

    def import_file(self, kind):
        stranger = f"stranger-{self.chance.random():.6f}"
        rows = self.rows(kind, [*self.chance.sample(self.animals, 2), stranger])
        number = import_rows(self.farm, rows, drain=False, kind=kind).import_number
        self.writes.append(Write(kind, rows, number))
        self.named[number] = stranger if "animal" in rows[0] else self.animals[0]

    def undo(self, _):
        if self.named:
            del self.named[number := self.chance.choice(list(self.named))]
            self.farm.call("Corrections.UndoImport", number=number)
            self.writes = [write for write in self.writes if write.import_number != number]

    def remove(self, kind):
        if kind == "animals":
            return
        last, first = sorted(self.chance.sample(HOURS, 2))
        animal = "" if kind in ("climate", "weather") else self.chance.choice(["", *self.animals])
        self.farm.call("Corrections.RemoveReadings", kind=kind, animal=animal, start=at(first), end=at(last))
        self.forget(
            kind, lambda row: ago(first) <= row["time"] < ago(last) and animal in ("", row.get("animal"))
        )

    def edit_event(self, _):
        listed = self.farm.call("Readings.ListReadings", kind="events", start=at(max(HOURS))).batch.events
        if not listed:
            return
        event = self.chance.choice(listed)
        time, once = ago((NOW_US - event.time.ToMicroseconds()) / 3600e6), event.event == "insemination"
        same = {"animal": event.animal, "time": time, "event": event.event} | (
            {} if once else {"note": event.note}
        )
        self.forget("events", lambda row: same.items() <= row.items())
        if self.chance.random() < 0.5:
            self.farm.call("Corrections.DeleteEvent", event=event)
            return
        hour, new = self.chance.choice(HOURS), {"animal": self.animals[0], "event": "treatment", "note": "c"}
        self.farm.call("Corrections.UpdateEvent", event=event, corrected=Event(time=at(hour), **new))
        self.writes.append(Write("events", [{"time": ago(hour), **new}]))

    def herd_mistake(self, _):
        """Each is taken back by a later `mend`, with other edits in between."""
        call, animal = self.farm.call, self.chance.choice(self.animals)
        mistake = self.chance.choice([m for m in ("animal", "move", "sale", "join") if m not in self.mends])
        if mistake == "animal":
            self.farm.send(
                drain=False,
                animals=[{"animal": "typo", "barn": self.barns[0]}],
                water=self.rows("water", ["typo"]),
            )
            self.mends[mistake] = "DeleteAnimal", {"name": "typo"}
        elif mistake == "move":
            call("Herds.SaveAnimal", name=animal, production_system="grazing", since=at(30))
            self.mends[mistake] = "DeleteStay", {"name": animal, "start": at(30)}
        elif mistake == "sale":
            call("Herds.SaveAnimal", name="visitor-2", left=at(20), left_reason="sold")
            self.mends[mistake] = "UpdateAnimal", {"name": "visitor-2", "clear": ["left"]}
        else:
            call("Herds.SaveAnimal", name=animal, add_ids=["visitor-1"])
            self.mends[mistake] = "PartAnimal", {"name": animal, "id": "visitor-1"}

    def mend(self, _=None):
        if self.mends:
            method, fields = self.mends.pop(self.chance.choice(list(self.mends)))
            self.farm.call(f"HerdEdits.{method}", **fields)

    def forget(self, kind, gone):
        for write in self.writes:
            write.rows = [row for row in write.rows if not (write.kind == kind and gone(row))]


@pytest.mark.parametrize("seed", range(2))
def test_a_corrected_farm_equals_one_that_never_had_the_mistakes(rig, seed):
    messy, clean = rig.farm("messy", "Asia/Kathmandu"), rig.farm("clean", PLAN.timezone)
    past = simulated.checked(
        simulated.herd(PLAN) | simulated.sensors(PLAN, NOW_US - 5 * DAY_US, NOW_US - DAY_US // 3)
    )
    chance, animals = random.Random(seed), list(past.tables[ANIMALS]["animal"].unique().sort())
    for farm in (messy, clean):
        farm.ingest(past, drain=False)
        farm.send(
            drain=False, water=[{"animal": f"visitor-{n}", "time": ago(26), "water_l": 7} for n in (1, 2)]
        )
    story = Story(messy, chance, animals, [barn.name for barn in messy.call("Herds.ListBarns").barns])
    kinds = [*chance.sample(list(VALUES), 3), "activity"]
    edits = (
        [story.import_file] * 7 + [story.send] * 4 + [story.undo] * 4 + [story.remove, story.edit_event] * 2
    )
    edits += [story.herd_mistake, story.herd_mistake, story.mend]
    for turn, edit in enumerate([story.import_file, *chance.sample(edits, len(edits)), story.undo]):
        edit(chance.choice(kinds))
        if turn == 5:
            messy.call("Corrections.ChangeTimezone", timezone=PLAN.timezone)
        if turn % 6 == 4:
            messy.drain()
    while story.mends:
        story.mend()
    messy.drain()

    clean.send(drain=False, animals=[{"animal": name} for name in (animals[0], *story.named.values())])
    for write in story.writes:
        if write.rows:
            clean.send(drain=False, **{write.kind: write.rows})
    clean.drain()
    assert_same(messy, clean)


def test_an_alert_that_a_wrong_file_raised_goes_with_it(farm):
    farm.send(climate=[{"barn": "east", "time": ago(n / 6), "nh3_ppm": 3} for n in range(1, 13)])
    import_rows(farm, [{"barn": "east", "time": ago(n / 6), "nh3_ppm": 45} for n in range(1, 13)])
    assert [barn for _, _, barn, *_ in alerts(farm)] == ["east"]
    farm.call("Corrections.UndoImport")
    farm.drain()
    assert alerts(farm) == []
