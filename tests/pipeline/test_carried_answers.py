"""Answers that are carried forward from an animal's last reading, up to the farm's newest."""

from tests.rig import us


def test_a_carried_answer_follows_the_farms_newest_day_whichever_animal_brings_it(rig):
    farm = rig.farm()
    farm.send(animals=[{"animal": name, "species": "cattle"} for name in "ab"])
    for name, day in (("a", "2026-05-01"), ("b", "2026-05-04"), ("b", "2026-05-09")):
        farm.send(weights=[{"animal": name, "time": f"{day}T08:00:00Z", "weight_kg": 400}])
        (answer,) = farm.call("Predictions.Predict", family="intake", subjects=["a"]).predictions
        assert answer.origin.ToMicroseconds() == us(day)
