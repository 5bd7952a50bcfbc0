"""The paper's network as an architecture, with a switch for each module of its ablation."""

from typing import TYPE_CHECKING, Any, ClassVar

from herdline.domain.predictions import Inputs, Params
from herdline.models.bundle import Bundle
from herdline.models.families.animal_state import context
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.neural import Neural
from herdline.models.forecasting.question import Question

if TYPE_CHECKING:
    from herdline.models.forecasting.layers import ForecastNetwork


class GclSheep(Neural):
    name = "gcl_sheep"
    shape = ("width", "depth", "graph", "prefix", "patches", "prior_share", "prefix_tokens", "alignment")
    hyper: ClassVar[Params] = {
        "epochs": 10,
        "steps_max": 2000,
        "batch_rows": 64,
        "learning_rate": 1e-3,
        "width": 128,
        "depth": 2,
        "graph": True,
        "prefix": True,
        "patches": True,
        "prior_share": 0.5,
        "prefix_tokens": 8,
        "alignment": 0.1,
    }

    def build(self, question: Question, **shape: Any) -> "ForecastNetwork":
        from herdline.models.families.animal_state.network import GclSheepNetwork

        return GclSheepNetwork(question, **shape)

    def known(self, inputs: Inputs, before: Params) -> Params:
        return {"domains": context.vocabulary(inputs["domain"], before.get("domains", [[], [], []]))}

    def for_other_farms(self, bundle: Bundle) -> Bundle:
        """The tokens of farms and barns are checksums of their names. Each keeps its place, and matches no name."""
        farms, seasons, barns = bundle.manifest.config["known"]["domains"]
        farms, barns = ([-2 - place for place in range(len(tokens))] for tokens in (farms, barns))
        config = bundle.manifest.config | {"known": {"domains": [farms, seasons, barns]}}
        return bundle.with_manifest(config=config)

    def arrays(self, inputs: Inputs, known: Params) -> tuple[Array, ...]:
        domain = context.domain_tokens(inputs["domain"], known["domains"])
        return (*super().arrays(inputs, known), domain, context.event_tokens(inputs))
