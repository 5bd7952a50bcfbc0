"""People's accounts, their invitations and sessions, and the count of failed logins."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    texts = ("tenant", "email", "name", "role", "password_hash", "oidc_subject")
    op.create_table(
        "people",
        sa.Column("id", sa.Text(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        sa.Column("farms", sa.JSON(), nullable=False),
        sa.Column("created_us", sa.BigInteger(), nullable=False),
        sa.Column("removed_us", sa.BigInteger()),
        sa.UniqueConstraint("tenant", "email", name="people_tenant_email"),
    )
    op.create_index("people_email", "people", ["email"])
    op.create_table(
        "login_links",
        sa.Column("token_sha256", sa.Text(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("tenant", "person_id")),
        sa.Column("expires_us", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "login_attempts",
        sa.Column("account_sha256", sa.Text(), primary_key=True),
        sa.Column("paid_until_us", sa.BigInteger(), nullable=False),
    )
    op.add_column("sessions", sa.Column("person_id", sa.Text(), nullable=False, server_default=""))
