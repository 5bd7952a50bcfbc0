"""Which clock a file's times are on."""

import pytest

from herdline.domain.errors import InvalidError
from herdline.importers.files import File
from herdline.importers.options import Options
from tests.importers.makers import NOAA_IMPERIAL
from tests.importers.reading import read
from tests.rig import us


@pytest.mark.parametrize(
    ("top", "options", "moment"),
    [
        ('"Date Time, GMT-06:00",weight_kg', {}, "2026-06-01T14:00"),
        ("Time (UTC+5:30),weight_kg", {}, "2026-06-01T02:30"),
        ("timestamp_utc,weight_kg", {}, "2026-06-01T08:00"),
        ("Zeit (UTC),weight_kg", {"map": ("Zeit (UTC)=time",)}, "2026-06-01T08:00"),
        ("Time (UTC),weight_kg", {"map": ("Time (UTC)=time:local",)}, "2026-06-01T06:00"),
        ("Time (America/Chicago),weight_kg", {}, "2026-06-01T13:00"),
        ("Time (CEST),weight_kg", {}, "2026-06-01T06:00"),
        ("Time (CET),weight_kg", {"timezone": "+01:00"}, "2026-06-01T07:00"),
        ("time,weight\nUTC-3,kg", {}, "2026-06-01T11:00"),
        ("Time zone:,GMT+03:00\ntime,weight_kg", {}, "2026-06-01T05:00"),
    ],
)
def test_the_zone_that_a_file_states_is_used(top, options, moment):
    assert read(f"{top}\n2026-06-01 08:00,500", zone="Europe/Rome", animal="7", **options)["time_us"] == [
        us(moment)
    ]


@pytest.mark.parametrize(
    ("zone", "message"),
    [("CET", "clock is CEST: add --timezone"), ("EDT", "--timezone"), ("GMT+99:99", "no such zone")],
)
def test_a_stated_zone_that_is_in_doubt_is_refused(zone, message):
    with pytest.raises(InvalidError, match=message):
        read(f"animal,Time ({zone}),weight_kg\n7,2026-06-01 08:00,500", zone="Europe/Rome")


@pytest.mark.parametrize(
    ("text", "options", "used"),
    [
        ("time,rh_pct\n2026-06-01 08:00,50", {}, True),
        ("time,rh_pct\n2026-06-01 08:00,50", {"timezone": "Europe/Rome"}, False),
        ("time,rh_pct\n2026-06-01 08:00+02:00,50", {}, False),
        ("time (UTC),rh_pct\n2026-06-01 08:00,50", {}, False),
        (NOAA_IMPERIAL, {}, True),
    ],
)
def test_a_file_tells_whether_its_times_rest_on_the_farms_zone(tmp_path, text, options, used):
    (tmp_path / "w.csv").write_text(text)
    file = File(tmp_path / "w.csv", Options(**options), "Europe/Rome", lambda *_: None, lambda _: False)
    list(file.parts())
    assert file.used_farm_clock is used
