"""Choosing the features that a variable's trees read."""

import numpy as np

from herdline.models.forecasting.boosting import Growth, Task
from herdline.models.forecasting.design import Design


def test_trees_keep_the_features_that_matter_and_are_fed_just_those():
    random, rows, horizon = np.random.default_rng(0), 600, 3
    shapes = [(2, 1), (8,), (2, 6), (2, horizon, 5), (4,)]
    design = Design(*(random.standard_normal((rows, *shape), np.float32) for shape in shapes))
    change = design.own[:, 1, 2:3] + design.ahead[:, 1, :, 4]
    task = Task(design, 1, np.zeros((rows, horizon), np.float32), Growth(False, 3, False))
    narrow = task.narrowed(change, np.ones(rows), rows, most=2, seed=0)
    fed = narrow.predict(lambda features: features.sum(axis=1), np.arange(rows))
    np.testing.assert_allclose(fed, change, atol=1e-6)
