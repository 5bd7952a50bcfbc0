"""A new kind is a declaration, a message and a migration. They are added here to a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from grpc_tools import protoc

ROOT, CONDITION = Path(__file__).parents[2], Path(__file__).with_name("condition")

MESSAGE = """
message Condition {
  string animal = 1;
  string device = 2;
  google.protobuf.Timestamp time = 3;
  optional double condition_score = 5;
  optional double backfat_mm = 6;
  optional double battery_pct = 7;
}
"""
MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{newest}"


def upgrade():
    op.create_table(
        "readings_condition",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("farm_id", "source_id", "time_us")),
        *(sa.Column(name, sa.Double()) for name in ("condition_score", "backfat_mm", "battery_pct")),
        sa.Column("arrived_us", sa.BigInteger(), nullable=False),
    )
"""


def test_a_declared_kind_is_imported_checked_stored_featured_exported_and_charted(tmp_path):
    package = shutil.copytree(ROOT / "services/herdline", tmp_path / "herdline")
    shutil.copy(CONDITION / "declaration.py", package / "domain/kinds/condition.py")

    versions = package / "history/migrations/versions"
    newest = max(path.name[:4] for path in versions.glob("[0-9]*.py"))
    (versions / "9000_condition.py").write_text(MIGRATION.format(newest=newest))

    proto, batch = package / "v1/readings.proto", "message ReadingBatch {"
    text = (ROOT / "protos/herdline/v1/readings.proto").read_text()
    proto.write_text(text.replace(batch, f"{batch} repeated Condition condition = 99;") + MESSAGE)
    includes = (tmp_path, Path(protoc.__file__).with_name("_proto"))
    assert (
        protoc.main(["protoc", *(f"-I{path}" for path in includes), f"--python_out={tmp_path}", str(proto)])
        == 0
    )

    environment = {**os.environ, "PYTHONPATH": os.pathsep.join((str(tmp_path), str(ROOT)))}
    command = [sys.executable, CONDITION / "use.py", tmp_path / "data"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
