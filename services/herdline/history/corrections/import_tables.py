"""The tables that let an import be undone, and that keep removed readings from coming back."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text

from herdline.history.schema import farm_table, key, required

imports = farm_table(
    "imports",
    key("number", Integer),
    required("started_us", BigInteger),
    *(required(name, Text) for name in ("author", "file_name", "kind", "farm_timezone")),
    required("rows", BigInteger),
    Column("first_us", BigInteger),
    Column("last_us", BigInteger),
    required("finished", Boolean),
    Column("undone_us", BigInteger),
)
"""`farm_timezone` is the farm's zone at the time, if the file's times were read in it; else empty."""

journal = farm_table(
    "journal",
    key("target", Text),
    key("sequence", BigInteger),
    required("import_number", Integer),
    required("first_us", BigInteger),
    required("last_us", BigInteger),
    required("data", LargeBinary),
    blobs=True,
)
"""What each write put into a table or a track, and what was there before. See `history.journal`."""

imported_spans = farm_table(
    "imported_spans",
    key("import_number", Integer),
    key("source_id", Integer),
    key("start_us", BigInteger),
    required("end_us", BigInteger),
)
"""Where each import that still stands put acceleration."""

invented_subjects = farm_table(
    "invented_subjects", key("subject", Text), key("subject_id", Integer), required("import_number", Integer)
)
"""The animals and barns that an import was the first to name."""

removed_spans = farm_table(
    "removed_spans",
    key("kind", Text),
    key("sequence", BigInteger),
    *(required(name, Text) for name in ("subject", "name", "device")),
    *(required(name, BigInteger) for name in ("first_us", "last_us", "removed_us")),
)
"""From the first to the last reading that a person removed of one source. Names outlive a deleted animal."""
