"""Defaults and imports again, with history in TimescaleDB."""

import pytest

from tests.cluster.test_upkeep import rig  # noqa: F401
from tests.travel.conftest import released  # noqa: F401
from tests.travel.test_moving import (  # noqa: F401
    test_the_default_reaches_farms_with_no_model_of_their_own_and_new_ones,
)
from tests.travel.test_uploads import (  # noqa: F401
    farm,
    test_a_tenants_live_imports_share_a_limit_and_another_tenants_have_their_own,
)

pytestmark = pytest.mark.cluster
