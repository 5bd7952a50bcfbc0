"""`herdline predict`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.recipes import FamilyArgument
from herdline.cli.terminal import FarmOption, local_time, show_table

if TYPE_CHECKING:
    from herdline.v1.predictions_pb2 import Prediction

app = typer.Typer()


@app.command()
def predict(
    family: FamilyArgument,
    farm: FarmOption,
    subject: Annotated[list[str] | None, typer.Option(help="An animal or barn. Left out: all.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the REST API would answer.")] = False,
) -> None:
    """Each animal's or barn's answer from its newest readings."""
    from herdline.cli.compose import operator
    from herdline.v1.predictions_pb2 import PredictResponse
    from herdline.wire.json_form import to_json

    call = operator()
    history = call.farm(farm)
    if call.service.settings.profile == "embedded":
        # With no server running, nothing else closes the steps whose time has come.
        call.service.pipeline.drain(history)
    found = call.ask_all("Predictions.Predict", farm=farm, family=family, subjects=subject)
    if as_json:
        typer.echo(to_json(PredictResponse(predictions=found)))
    else:
        rows = (_row(prediction, history.farm.timezone) for prediction in found)
        show_table("", ["subject", "last step seen", "answer", "model"], rows)


def _row(prediction: "Prediction", timezone: str) -> tuple[str, ...]:
    if prediction.not_enough_data:
        return prediction.subject, "", f"not enough data: {prediction.not_enough_data}", ""
    model = prediction.model
    notes = " (baseline)" * model.baseline + " (simulated)" * model.simulated
    answer = prediction.explanation or "; ".join(_furthest(prediction, timezone))
    origin = local_time(prediction.origin.ToMicroseconds(), timezone)
    return prediction.subject, origin, answer, f"{model.architecture} v{model.version}{notes}"


def _furthest(prediction: "Prediction", timezone: str) -> Iterator[str]:
    """Each target's last estimate."""
    for target, estimate in {estimate.target: estimate for estimate in prediction.estimates}.items():
        if estimate.label:
            yield f"{estimate.label} ({estimate.confidence:.0%})"
            continue
        interval = f" ({estimate.lower:.1f} to {estimate.upper:.1f})" if estimate.HasField("lower") else ""
        later = estimate.time != prediction.origin
        when = f" at {local_time(estimate.time.ToMicroseconds(), timezone)[11:16]}" if later else ""
        yield f"{target} {estimate.value:.1f}{interval}{when}"
