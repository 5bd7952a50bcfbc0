"""The queries behind long readings and stretches of history, on TimescaleDB."""

import pytest

from tests.cluster.test_readings_on_servers import farm  # noqa: F401
from tests.cluster.test_upkeep import rig  # noqa: F401
from tests.features.test_hours import (  # noqa: F401
    test_a_day_on_which_the_clock_moves_has_its_own_length,
    test_the_finest_reading_wins_for_each_variable,
)
from tests.models.test_any_period import (  # noqa: F401
    test_training_reads_nothing_between_a_reset_tags_rows_and_the_rest,
)

pytestmark = pytest.mark.cluster
