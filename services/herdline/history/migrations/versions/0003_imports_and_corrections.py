"""Imports with their journal, removed readings, and the record of corrections."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create(
        "corrections",
        keys={"sequence": sa.BigInteger},
        required={"made_us": sa.BigInteger, "author": sa.Text, "what": sa.Text},
    )
    _create(
        "imports",
        keys={"number": sa.Integer},
        required={
            "started_us": sa.BigInteger,
            **dict.fromkeys(("author", "file_name", "kind", "farm_timezone"), sa.Text),
            "rows": sa.BigInteger,
            "finished": sa.Boolean,
        },
        optional=dict.fromkeys(("first_us", "last_us", "undone_us"), sa.BigInteger),
    )
    _create(
        "journal",
        keys={"target": sa.Text, "sequence": sa.BigInteger},
        required={
            "import_number": sa.Integer,
            "first_us": sa.BigInteger,
            "last_us": sa.BigInteger,
            "data": sa.LargeBinary,
        },
    )
    _create(
        "imported_spans",
        keys={"import_number": sa.Integer, "source_id": sa.Integer, "start_us": sa.BigInteger},
        required={"end_us": sa.BigInteger},
    )
    _create(
        "invented_subjects",
        keys={"subject": sa.Text, "subject_id": sa.Integer},
        required={"import_number": sa.Integer},
    )
    _create(
        "removed_spans",
        keys={"kind": sa.Text, "sequence": sa.BigInteger},
        required={
            **dict.fromkeys(("subject", "name", "device"), sa.Text),
            **dict.fromkeys(("first_us", "last_us", "removed_us"), sa.BigInteger),
        },
    )


def _create(table: str, keys: dict, required: dict, optional: dict | None = None) -> None:
    keys = {"farm_id": sa.Integer, **keys}
    op.create_table(
        table,
        *(sa.Column(name, type_, primary_key=True, autoincrement=False) for name, type_ in keys.items()),
        *(sa.Column(name, type_, nullable=False) for name, type_ in required.items()),
        *(sa.Column(name, type_) for name, type_ in (optional or {}).items()),
        sqlite_with_rowid="data" in required,
    )
