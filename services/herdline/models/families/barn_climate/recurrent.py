"""The three recurrent networks with which the PatchCrossFormer paper compares its own."""

from typing import TYPE_CHECKING, Any, ClassVar

from herdline.domain.predictions import Params
from herdline.models.forecasting.neural import Neural
from herdline.models.forecasting.question import Question

if TYPE_CHECKING:
    from herdline.models.forecasting.layers import ForecastNetwork

CELLS = ("rnn", "gru", "lstm")


class Recurrent(Neural):
    shape = ("width", "depth")
    hyper: ClassVar[Params] = {
        "epochs": 20,
        "steps_max": 2000,
        "batch_rows": 128,
        "learning_rate": 1e-3,
        "width": 256,
        "depth": 3,
    }

    def __init__(self, cell: str, bridged_steps: int) -> None:
        super().__init__(bridged_steps)
        self.name = cell

    def build(self, question: Question, **shape: Any) -> "ForecastNetwork":
        from herdline.models.families.barn_climate.recurrent_network import RecurrentNetwork

        return RecurrentNetwork(question, self.name, **shape)
