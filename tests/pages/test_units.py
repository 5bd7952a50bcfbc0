"""A farm that shows pounds, gallons and °F."""

import pytest

from herdline.domain.units import Units


@pytest.mark.parametrize(
    ("metric", "us"),
    [
        (
            "Body temperature averaged 40.0 °C in the 6 h to 12:00 on 15 Jun, against the usual 38.5.",
            "Body temperature averaged 104.0 °F in the 6 h to 12:00 on 15 Jun, against the usual 101.3.",
        ),
        (
            "It was -20 °C, which with wind of 9 m/s and 2.5 mm of rain feels like -40 °C; the limit is -10.",
            "It was -4 °F, which with wind of 20 mph and 0.10 in of rain feels like -40 °F; the limit is 14.",
        ),
        (
            "Milk was 24.0 kg, 20% below the usual 30.0. Conductivity was 6.5 mS/cm, 30% above the usual 5.0.",
            "Milk was 52.9 lb, 20% below the usual 66.1. Conductivity was 6.5 mS/cm, 30% above the usual 5.0.",
        ),
        ("Water was 20.0 L, 75% below the usual 80.0 L.", "Water was 5.3 gal, 75% below the usual 21.1 gal."),
        ("1,000 kg, +2.0 kg, and 0.5 °C above her usual", "2,205 lb, +4.4 lb, and 0.9 °F above her usual"),
        ("Rumination was 289 min, 30% below the usual 410.",) * 2,
        ("At 1.6 Mcal/kg, barn-2 Left and 3 Lambs",) * 2,
    ],
)
def test_a_sentence_is_given_in_us_units(metric, us):
    assert Units.US.text(metric) == us
    assert Units.METRIC.text(metric) == metric
