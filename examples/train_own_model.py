"""Train a model of your own on Feast's point-in-time join, then score it from the online store.

The labels are a CSV file with the columns animal, time and the one to predict. Here that is each milking's yield:

export HERDLINE_DATA_DIR=~/.herdline
herdline export readings --farm north --kind milk --out milk.csv
feast --chdir feature_repo apply
python examples/train_own_model.py default north milk.csv milk_kg milk_kg_mean_3d rumination_min_mean_7d
"""

import sys
from pathlib import Path

import pandas as pd
from feast import FeatureStore
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.pipeline import make_pipeline

tenant, farm, labels_file, target, *names = sys.argv[1:]
store = FeatureStore(Path(__file__).parents[1] / "feature_repo")
features = [f"animal_daily:{name}" for name in (*names, "step_start")]

labels = pd.read_csv(labels_file, dtype={"animal": str}).dropna(subset=["animal", target])
asked = labels[["animal"]].assign(
    tenant=tenant,
    farm=farm,
    event_timestamp=pd.to_datetime(labels["time"], utc=True, format="ISO8601"),
    label=labels[target],
)

# Each label meets the features of the last day that had ended by its time, and nothing later.
rows = store.get_historical_features(asked, features).to_df().dropna(subset="step_start")

# The model is judged on later days than it learned from, as it will be in use.
is_later = rows["event_timestamp"] > rows["event_timestamp"].quantile(0.8)
train, test = rows[~is_later], rows[is_later]
model = make_pipeline(SimpleImputer(), LinearRegression()).fit(train[names], train["label"])
error = mean_absolute_error(test["label"], model.predict(test[names]))
plain = (test["label"] - train["label"].mean()).abs().mean()
print(f"On {len(test)} later rows the model misses by {error:.2f}, and the mean by {plain:.2f}.")

# The online store has the same features, for each animal's newest closed day. That day may be old, so it is shown.
animals = asked[["tenant", "farm", "animal"]].drop_duplicates().to_dict("records")
now = store.get_online_features(features, animals).to_df().dropna(subset="step_start")
for animal, day, score in zip(now["animal"], now["step_start"], model.predict(now[names]), strict=True):
    print(f"{animal}: {score:.2f}, from the day that began at {day.isoformat()}")
