"""Read an animal's newest features with Feast's own SDK. It sees every tenant, so it is for operators.

export HERDLINE_DATA_DIR=~/.herdline
feast --chdir feature_repo apply
python examples/feast_sdk.py TENANT FARM ANIMAL
"""

import sys
from pathlib import Path

from feast import FeatureStore

store = FeatureStore(Path(__file__).parents[1] / "feature_repo")
entity = dict(zip(("tenant", "farm", "animal"), sys.argv[1:], strict=True))
names = ["water_l", "water_l_mean_3d"]

found = store.get_online_features([f"animal_daily:{name}" for name in names], [entity]).to_dict()
print({name: found[name][0] for name in names})
