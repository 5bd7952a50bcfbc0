import numpy as np
import onnxruntime
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)

from herdline.models.trees import export_boosted, export_forest

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(400, 4)).astype(np.float32)
Y = X[:, 0] + X[:, 1] ** 2
LABEL = np.digitize(Y, [0.3, 1.5])
X[RANDOM.random(X.shape) < 0.1] = np.nan


def run(fitted):
    return onnxruntime.InferenceSession(fitted.graphs["g"]).run(None, {"x0": X})[0]


def test_boosted_trees_answer_as_scikit_learn_does():
    regressor = HistGradientBoostingRegressor(max_iter=10).fit(X, Y)
    classifier = HistGradientBoostingClassifier(max_iter=10).fit(X, LABEL)
    expected = np.column_stack([regressor.predict(X), classifier.decision_function(X)])
    np.testing.assert_allclose(run(export_boosted("g", [regressor, classifier])), expected, atol=1e-5)


def test_a_forest_answers_as_scikit_learn_does():
    forest = RandomForestClassifier(10, random_state=0).fit(X, LABEL)
    np.testing.assert_allclose(run(export_forest("g", forest)), forest.predict_proba(X), atol=1e-6)
