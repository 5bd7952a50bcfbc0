"""The paper's network as an architecture, with a switch for each module of its ablation."""

from typing import TYPE_CHECKING, Any, ClassVar

from herdline.domain.predictions import Params
from herdline.models.forecasting.neural import Neural
from herdline.models.forecasting.question import Question

if TYPE_CHECKING:
    from herdline.models.forecasting.layers import ForecastNetwork


class PatchCrossFormer(Neural):
    name = "patchcrossformer"
    shape = ("width", "depth", "patch", "patches", "aggregator", "cross_attention")
    hyper: ClassVar[Params] = {
        "epochs": 20,
        "steps_max": 2000,
        "batch_rows": 128,
        "learning_rate": 1e-3,
        "width": 256,
        "depth": 3,
        "patch": 12,
        "patches": True,
        "aggregator": True,
        "cross_attention": True,
    }

    def build(self, question: Question, **shape: Any) -> "ForecastNetwork":
        from herdline.models.families.barn_climate.network import PatchCrossFormerNetwork

        return PatchCrossFormerNetwork(question, **shape)
