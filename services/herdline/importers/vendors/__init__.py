"""Files that a maker or an agency defines, as tables under headings that Herdline knows."""

from datetime import tzinfo

from herdline.importers.table import Table
from herdline.importers.vendors import actilife, nasa_power, noaa_lcd


def translated(table: Table, zone: tzinfo, dates: str) -> Table:
    """`zone` is the clock of times that have no offset, and `dates` is the option of that name."""
    for vendor in (actilife, nasa_power, noaa_lcd):
        if vendor.wrote(table):
            return vendor.translate(table, zone, dates)
    return table
