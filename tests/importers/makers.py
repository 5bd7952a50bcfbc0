"""Made-up files in the layouts that makers and agencies write."""

import io
import struct
import zipfile
from functools import reduce
from operator import xor

from tests.rig import us

ACTILIFE = """\
------------ Data File Created By ActiGraph GT3X+ ActiLife v6.13.3 Firmware v1.9.2 date format d/M/yyyy at 40 Hz  Filter Normal -----------
Serial Number: MOS0000000001
Start Time 10:00:00
Start Date 3/4/2026
Epoch Period (hh:mm:ss) 00:00:00
Download Time 12:00:00
Download Date 5/4/2026
Current Memory Address: 0
Current Battery Voltage: 4.01     Mode = 12
--------------------------------------------------
Accelerometer X,Accelerometer Y,Accelerometer Z
0.125,-0.5,1.004
0,0,0
0.25,-0.5,0.996
"""  # noqa: E501

NASA_DAILY = """\
-BEGIN HEADER-
NASA/POWER Source Native Resolution Daily Data
Dates (month/day/year): 02/29/1984 through 03/01/1984 in LST
Location: latitude  41.0   longitude -96.5
The value for missing source data that cannot be computed or is outside of the sources availability range: -999
parameter(s):
T2M                   MERRA-2 Temperature at 2 Meters (C)
PS                    MERRA-2 Surface Pressure (kPa)
PRECTOTCORR           MERRA-2 Precipitation Corrected (mm/day)
ALLSKY_SFC_SW_DWN     All Sky Surface Shortwave Downward Irradiance (MJ/m^2/day)
GWETTOP               MERRA-2 Surface Soil Wetness (1)
-END HEADER-
YEAR,DOY,T2M,PS,PRECTOTCORR,ALLSKY_SFC_SW_DWN,GWETTOP
1984,60,-3.5,97.25,4.8,8.64,0.5
1984,61,1.5,-999.0,0,-999,0.5
"""

NOAA_IMPERIAL = """\
STATION,DATE,REPORT_TYPE,HourlyDryBulbTemperature,HourlyPrecipitation,HourlyStationPressure,HourlyWindSpeed
70000000001,2025-07-01T10:40:00,FM-16,86,0.05,29.00,10
70000000001,2025-07-01T10:53:00,FM-15,77,0.10s,29.00V,*
70000000001,2025-07-01T11:53:00,FM-15,M,T,29.00,0
70000000001,2025-07-01T12:53:00,FM-15,120s,3.10*,29.00,90*
70000000001,2025-07-01T23:59:00,SOD  ,99,,,
"""

GT3X_START_S = us("2026-03-14T08:00") // 1_000_000


def record(kind, second, payload):
    data = struct.pack("<BBIH", 0x1E, kind, GT3X_START_S + second, len(payload)) + payload
    return data + bytes([reduce(xor, data) ^ 0xFF])


def plain_second(second, xyz):
    return record(0x1A, second, struct.pack("<3h", *xyz) * 30)


def packed_second(second, xyz):
    x, y, z = (f"{count & 0xFFF:03x}" for count in xyz)
    return record(0x00, second, bytes.fromhex((y + x + z) * 30))


def gt3x(records):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(
            "info.txt", "Serial Number: MOS0000000001\r\nSample Rate: 30\r\nTimeZone: 01:00:00\r\n"
        )
        archive.writestr("log.bin", b"".join(records))
    return content.getvalue()
