"""A model out as a file, and in again on any farm of any installation."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from google.api.httpbody_pb2 import HttpBody

from herdline.domain.errors import ConflictError, InvalidError
from herdline.domain.predictions import Manifest, ModelVersion, Origin, Upload
from herdline.features.farm_data import FarmData
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.models import versions
from herdline.history.readings import reader
from herdline.models.bundle import Bundle
from herdline.models.family import family_named
from herdline.models.step_family import StepFamily
from herdline.models.untrusted.opening import Figures, open_upload, refusing
from herdline.service.core import Call, handles
from herdline.service.models import model_versions, origins, training
from herdline.service.readings.imports import plain_name
from herdline.training.recipe import Recipe
from herdline.v1 import models_pb2 as pb

_CHUNK_BYTES = 1 << 20


@handles("Models.ExportModel")
def export_model(call: Call, request: pb.ExportModelRequest) -> Iterator[HttpBody]:
    farm, family = call.farm(request.farm), family_named(request.family)
    with call.service.throttle.export(call.caller.tenant):
        with farm.read() as tx:
            bundle = Bundle.from_bytes(
                versions.bundle(tx, model_versions.trained(tx, family.name, request.version).key)
            )
        content = _for_export(origins.leaving(bundle, farm.farm.name), request.note).to_bytes()
    for first in range(0, len(content), _CHUNK_BYTES):
        yield HttpBody(content_type="application/zip", data=content[first : first + _CHUNK_BYTES])


def _for_export(bundle: Bundle, note: str) -> Bundle:
    """What the model needs to answer, and its figures. No name of a farm, barn or animal, and no date."""
    manifest = bundle.manifest
    architecture = family_named(manifest.family).architecture(manifest.architecture)
    if architecture.holds_records:
        raise ConflictError(
            f"a {architecture.name} model holds some of the recordings that it learned from, so it is not exported;"
            " train another architecture"
        )
    with refusing("the model cannot be exported"):
        figures = Figures(**manifest.metrics | ({"note": note} if note else {})).model_dump()
    return bundle.with_manifest(metrics=figures, origin=None)


@handles("Models.ImportModel")
def import_model(call: Call, request: pb.ImportModelRequest) -> pb.ImportModelResponse:
    farm, throttle, content = call.farm(request.farm), call.service.throttle, request.encoded
    if call.caller.metered:
        throttle.ingest(call.caller.tenant, call.limits, len(content))
    # One at a time in this process, and a tenant's own wait behind each other and ahead of no other tenant's.
    with throttle.loading_models(call.caller.tenant), throttle.turn("bundles"):
        bundle, sha256 = open_upload(content), hashlib.sha256(content).hexdigest()
        with farm.read() as tx:
            data, model = reader.farm_data(tx), _imported_before(tx, bundle.manifest.family, sha256)
        if not model:
            note = bundle.manifest.metrics["note"]
            bundle = _tried(
                farm, data, bundle, Upload(file=plain_name(request.name), sha256=sha256, note=note)
            )
            content = bundle.to_bytes()
    with farm.write() as tx:
        model = model or versions.add(tx, bundle.manifest, content)
        live = versions.live(tx, model.key.family)
        if not live or live.manifest.borrowed:
            training.promote(tx, model, redo_past=True)
        (described,) = model_versions.describe(call, tx, model.key.family, [model])
    return pb.ImportModelResponse(
        version=model.key.version, model=described, missing_inputs=_missing(data, model.manifest)
    )


def _imported_before(tx: Tx, family: str, sha256: str) -> ModelVersion | None:
    for model in versions.every(tx, family):
        upload = model.manifest.upload
        if (
            model.manifest.borrowed
            and upload
            and upload.sha256 == sha256
            and training.sound_bundle(tx, model)
        ):
            return model
    return None


def _tried(farm: FarmHistory, data: FarmData, bundle: Bundle, upload: Upload) -> Bundle:
    from herdline.models.untrusted import trial

    manifest = bundle.manifest
    if manifest.simulated and not farm.farm.simulated:
        raise InvalidError(training.ONLY_SIMULATED)
    # The worker may train with these settings, or go on from a network of this shape.
    with refusing("the bundle's settings are damaged"):
        training.check_affordable(recipe := Recipe.behind(manifest))
        shape = {
            name: size for name, size in manifest.config.get("shape", {}).items() if name in recipe.hyper
        }
        training.check_affordable(replace(recipe, hyper=recipe.hyper | shape))
        asked = {name: value for name, value in manifest.params.items() if name in recipe.options}
        training.check_affordable(replace(recipe, options=recipe.options | asked))
    inputs = trial.sample_inputs(data, manifest, farm.clock())
    memory_mb = trial.try_apart(bundle.with_manifest(origin=Origin(upload=upload)), inputs)
    return bundle.with_manifest(origin=Origin(upload=upload.model_copy(update={"memory_mb": memory_mb})))


def _missing(data: FarmData, manifest: Manifest) -> list[str]:
    """The readings that the model answers from, and that the farm has not sent."""
    family = family_named(manifest.family)
    if not isinstance(family, StepFamily):
        return []
    return [name for name in family.anchors(manifest.params) if not data.view(family.view).has(name)]
