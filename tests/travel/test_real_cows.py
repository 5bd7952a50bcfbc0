"""A behavior model from six real cows, on a farm that has the other two. `-s` prints the figures."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

from herdline.domain.time import SECOND_US
from herdline.models.bundle import Bundle
from herdline.models.families.behavior import FAMILY
from herdline.models.model import Model
from herdline.service.readings import exports
from herdline.service.readings.imports import import_file
from herdline.training.recipe import Recipe
from tests.rig import Rig
from tests.travel.moving import export, train, upload


def load(farm, path, rows):
    rows.write_parquet(path)
    assert not import_file(farm.rig.pipeline, farm.history, path).rejected
    return farm


@pytest.mark.real_data
def test_a_model_from_six_cows_labels_the_other_two_on_a_farm_with_no_labels(real_data, rig, tmp_path):
    rows, file = (
        pl.read_parquet(real_data / "data/collar-cows/acceleration.parquet"),
        tmp_path / "rows.parquet",
    )
    # These informed no choice of the default's features or settings.
    unused = rows["animal"].unique().sort()
    new = pl.col("animal").is_in(
        unused.filter(~unused.cast(str).is_in(["1219", "2016", "3120", "4119", "4821"]))[:2].to_list()
    )
    train(maker := load(rig.farm("maker"), file, rows.filter(~new)), "behavior")
    labelled = load(rig.farm("truth"), file, rows.filter(new)).data()
    params = FAMILY.configure(labelled, {})
    truth = FAMILY.examples(labelled, params)

    with Rig(tmp_path / "another-installation") as other:
        customer = load(other.farm("customer"), file, rows.filter(new).drop("behavior"))
        assert upload(customer, export(maker, "behavior")).model.live
        customer.drain()
        said = pl.concat(table for table, _ in exports.answers(customer.history, FAMILY))
    known = {
        "subject": labelled.herd.names[FAMILY.subject].texts[truth.subject_id].tolist(),
        "time_us": truth.origin_us // SECOND_US * SECOND_US,
        "truth": pl.Series(params["labels"])[truth.truth],
    }
    both = pl.DataFrame(known).join(said, on=["subject", "time_us"], validate="1:1")
    by_label = f1_score(both["truth"], both["value"], average=None, labels=params["labels"])
    print(both["subject"].unique().sort().to_list(), len(both), params["labels"], by_label, by_label.mean())
    assert len(both) == len(truth)
    assert by_label.mean() > 0.88

    # Half a minute of each label from one of the two, and the other is judged.
    start, errors = Model(Bundle.from_bytes(export(maker, "behavior"))), []
    for learn, test in FAMILY.folds(labelled, truth, params, None):
        few = [learn[learn.truth == label][:30] for label in range(len(params["labels"]))]
        recipes = Recipe.of("behavior", start=start), Recipe.of("behavior")
        models = start, *(recipe.fit(sum(few[1:], few[0]), params) for recipe in recipes)
        errors.append([FAMILY.error(test, model.predict_all(test), params) for model in models])
    as_it_is, adapted, from_scratch = 1 - np.mean(errors, axis=0)
    print(f"{as_it_is=:.3f} {adapted=:.3f} {from_scratch=:.3f}")
    assert adapted > from_scratch
