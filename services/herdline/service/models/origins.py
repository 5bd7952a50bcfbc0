"""What a model's manifest says when the model moves to another farm, and how that is told to people."""

from herdline.domain.access import Caller
from herdline.domain.predictions import Origin
from herdline.models.bundle import Bundle
from herdline.models.family import family_named
from herdline.v1 import models_pb2 as pb


def leaving(bundle: Bundle, farm: str, default: bool = False) -> Bundle:
    """A farm's model as other farms get it."""
    manifest, before = bundle.manifest, bundle.manifest.origin or Origin()
    farms = sorted({*before.farms, *[farm] * (not manifest.borrowed)})
    general = family_named(manifest.family).architecture(manifest.architecture).for_other_farms(bundle)
    return general.with_manifest(origin=Origin(farms=farms, upload=before.upload, default=default))


def arriving(bundle: Bundle, farm: str) -> Bundle:
    """It may come back to a farm that it learned from."""
    origin = bundle.manifest.origin or Origin()
    changes = {"farms": [name for name in origin.farms if name != farm], "learned_here": farm in origin.farms}
    return bundle.with_manifest(origin=origin.model_copy(update=changes))


def described(origin: Origin, caller: Caller) -> pb.ModelOrigin:
    """A farm that the caller does not reach is counted, but not named."""
    farms, upload = [name for name in origin.farms if caller.reaches(name)], origin.upload
    unnamed = len(origin.farms) - len(farms)
    places = [*farms, *[f"{unnamed} other farm{'s' * (unnamed > 1)}"] * bool(unnamed)]
    parts = ["the default for all farms"] * origin.default
    if upload:
        parts.append(f"imported from {upload.file}" + f" ({upload.note})" * bool(upload.note))
    if places:
        parts.append(f"learned on {', '.join(places)}")
    parts.append("learned on this farm too" if origin.learned_here else "used as it is")
    return pb.ModelOrigin(
        description="; ".join(parts),
        learned_here=origin.learned_here,
        is_default=origin.default,
        farms=farms,
        **(upload.model_dump(exclude={"memory_mb"}) if upload else {}),
    )
