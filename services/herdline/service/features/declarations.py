"""Declaring a farm's own variables and features. Features come from history, so a new one has its past at once."""

from dataclasses import asdict
from typing import Any

from google.protobuf.empty_pb2 import Empty

from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.kinds import OWN_KINDS
from herdline.domain.own_values import VALUE_MAX, OwnVariable, Type, own_variables, with_declared
from herdline.domain.selection import Selection
from herdline.features import own_views
from herdline.features.own_views import farm_view, own_features, with_features
from herdline.features.transforms import Feature, Transform
from herdline.features.views import VIEWS, View, view_named
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.importers.headings import Vocabulary
from herdline.pipeline.corrections import changes, variable_removal
from herdline.service.core import Call, handles
from herdline.service.corrections.removal import correcting, counted, listed, verb
from herdline.v1 import declarations_pb2 as pb
from herdline.v1.corrections_pb2 import CorrectionResult
from herdline.wire.text import parse_word

VARIABLES_MAX, FEATURES_MAX = 32, 100


@handles("Declarations.ListDeclarations")
def list_declarations(call: Call, request: pb.ListDeclarationsRequest) -> pb.ListDeclarationsResponse:
    with call.farm(request.farm).read() as tx:
        settings = tx.state.settings
    return pb.ListDeclarationsResponse(
        variables=(pb.DeclaredVariable(**asdict(one)) for one in own_variables(settings).values()),
        features=(_message(view, one) for view in VIEWS.values() for one in own_features(settings, view)),
    )


@handles("Declarations.SetVariable")
def set_variable(call: Call, request: pb.SetVariableRequest) -> pb.DeclaredVariable:
    with call.farm(request.farm).write() as tx:
        others = own_variables(tx.state.settings)
        before = others.pop(request.name, None)
        variable = _variable(request, before)
        if before is None:
            _check_new(variable.name, others)
        elif variable.subject is not before.subject:
            raise ConflictError(
                f"{before.name} is a variable of {before.subject}s: delete it first, or choose another name"
            )
        changes.configure(tx, with_declared(tx.state.settings, "variables", variable.name, asdict(variable)))
    return pb.DeclaredVariable(**asdict(variable))


def _variable(request: pb.SetVariableRequest, before: OwnVariable | None) -> OwnVariable:
    """What the request leaves out stays as it was, or has its default."""
    given = {field.name: value for field, value in request.ListFields() if field.name != "farm"}
    fields: dict[str, Any] = {
        "name": "",
        "subject": Subject.ANIMAL,
        **(asdict(before) if before else {}),
        **given,
    }
    if fields["subject"] not in OWN_KINDS:
        raise InvalidError(f"a variable's subject is {' or '.join(OWN_KINDS)}")
    if "type" not in fields:
        raise InvalidError("give a type: amount if a day's readings add up, or level if they are averaged")
    fields |= {"subject": Subject(fields["subject"]), "type": parse_word(Type, "type", fields["type"])}
    fields.setdefault("low", 0.0 if fields["type"] is Type.AMOUNT else -VALUE_MAX)
    fields.setdefault("high", VALUE_MAX)
    (variable := OwnVariable(**fields)).check()
    return variable


def _check_new(name: str, others: dict[str, OwnVariable]) -> None:
    if len(others) >= VARIABLES_MAX:
        raise LimitError(f"a farm may declare {VARIABLES_MAX} variables")
    own_views.check_variable_name(name)
    if meaning := Vocabulary((), variables=others).meaning(name):
        raise InvalidError(
            f"in a file, the heading {name} already stands for {meaning.column}; choose another name"
        )


@handles("Declarations.DeleteVariable")
def delete_variable(call: Call, request: pb.DeleteVariableRequest) -> CorrectionResult:
    with correcting(call, request.farm, request.validate_only) as (tx, result):
        if not (variable := own_variables(tx.state.settings).get(request.name)):
            raise NotFoundError(f"this farm has declared no variable {request.name[:60]!r}")
        settings, going = with_declared(tx.state.settings, "variables", variable.name, None), []
        for view in VIEWS.values():
            features = own_features(settings, view)
            going += [feature.name for feature in features if feature.variable == variable.name]
            settings = with_features(settings, view, [f for f in features if f.variable != variable.name])
        selection, around = Selection(OWN_KINDS[variable.subject]), call.service.pipeline.around
        _, result.removed = variable_removal.remove(
            tx, around, selection, variable.name, request.validate_only
        )
        result.what = (
            f"{verb(request, 'delete')} variable {variable.name}, with {counted(result.removed, 'value')}"
        )
        result.what += f" and the features {listed(going)}" if going else ""
        if not request.validate_only:
            _withdraw(call, tx, settings)
    return result


@handles("Declarations.AddFeature")
def add_feature(call: Call, request: pb.AddFeatureRequest) -> pb.DeclaredFeature:
    farm, view = call.farm(request.farm), view_named(request.view)
    if request.transform not in (transforms := [one for one in Transform if one]):
        raise InvalidError(
            f"{request.transform[:60]!r} is not a transform: choose from {', '.join(transforms)}"
        )
    feature = Feature(request.variable, Transform(request.transform), request.window)
    with farm.write() as tx:
        settings = tx.state.settings
        if feature.name in view.by_name:
            raise ConflictError(f"{view.name} has {feature.name} built in, so it needs no declaration")
        if feature not in (declared := own_features(settings, view)):
            own_views.check_feature(feature, farm_view(view, settings))
            if sum(len(own_features(settings, one)) for one in VIEWS.values()) >= FEATURES_MAX:
                raise LimitError(f"a farm may declare {FEATURES_MAX} features")
            changes.configure(tx, with_features(settings, view, [*declared, feature]))
    return _message(view, feature)


@handles("Declarations.DeleteFeature")
def delete_feature(call: Call, request: pb.DeleteFeatureRequest) -> Empty:
    farm, view = call.farm(request.farm), view_named(request.view)
    with farm.write() as tx:
        declared = own_features(tx.state.settings, view)
        if len(kept := [feature for feature in declared if feature.name != request.name]) == len(declared):
            raise NotFoundError(f"this farm has declared no feature {request.name[:60]!r} in {view.name}")
        _withdraw(call, tx, with_features(tx.state.settings, view, kept))
    return Empty()


def _withdraw(call: Call, tx: Tx, settings: dict[str, Any]) -> None:
    """Go on with fewer declarations. Left in the online store, their last values would pass for current ones."""
    for view in VIEWS.values():
        before, after = farm_view(view, tx.state.settings), farm_view(view, settings)
        if names := [name for name in before.by_name if name not in after.by_name]:
            subjects = herds.load(tx).names[view.subject]
            call.service.pipeline.around.online.drop(
                tx.farm, view, list(subjects.texts[subjects.all()]), names
            )
    changes.configure(tx, settings)


def _message(view: View, feature: Feature) -> pb.DeclaredFeature:
    return pb.DeclaredFeature(name=feature.name, view=view.name, **asdict(feature))
