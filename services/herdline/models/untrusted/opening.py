"""Reading an uploaded bundle. Each step is bounded, whatever the file claims, and none of it is run."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from herdline.domain.errors import HerdlineError, InvalidError, LimitError
from herdline.domain.ids import clean_id
from herdline.domain.predictions import Manifest
from herdline.models.bundle import ARRAYS, MANIFEST, Bundle
from herdline.models.family import Family, family_named

FILE_BYTES_MAX = 64_000_000
UNPACKED_BYTES_MAX = 128_000_000
NOTE_CHARS_MAX = 300
_FILES_MAX = 64
_JSON_BYTES_MAX = 256_000
_NAMES_MAX = 100
_NUMBER_MAX = 4096
_GRAPH_FILE = r"\w{1,64}\.onnx"
_ZIP_ENTRY = b"PK\x01\x02"


class Figures(BaseModel):
    """All of a model's `metrics` that leave in a file, and all that are taken from one."""

    error: float = Field(0, allow_inf_nan=False)
    baseline_error: float = Field(0, allow_inf_nan=False)
    examples: int = Field(0, ge=0, lt=2**32)
    held_out: int = Field(0, ge=0, lt=2**32)
    note: str = Field("", max_length=NOTE_CHARS_MAX, pattern=r"^[^\x00-\x1f\x7f]*$")
    """What the exporter says about it."""


@contextmanager
def refusing(problem: str) -> Iterator[None]:
    """A file can make the code that reads it fail in any way at all. The fault is then the file's."""
    try:
        yield
    except HerdlineError:
        raise
    except MemoryError:
        raise LimitError(f"{problem}: it takes too much memory") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidError(f"{problem}: {'.'.join(map(str, first['loc']))} {first['msg']}"[:300]) from None
    except Exception as error:
        raise InvalidError(f"{problem}: {error!r:.300}") from None


def open_upload(data: bytes) -> Bundle:
    """The bundle in a file, with nothing left of its manifest that has not been checked."""
    files = _unpacked(data)
    header_bytes = int.from_bytes(files[ARRAYS][:8], "little")
    if max(len(files[MANIFEST]), header_bytes) > _JSON_BYTES_MAX:
        raise LimitError(
            f"a bundle's manifest and its list of arrays may have {_JSON_BYTES_MAX:,} bytes each"
        )
    with refusing("the bundle is damaged"):
        bundle = Bundle.from_files(files)
        _check_manifest(bundle.manifest)
        # Export has done this already, but a bundle may come from a farm's whole export, or from anywhere.
        architecture = family_named(bundle.manifest.family).architecture(bundle.manifest.architecture)
        bundle = architecture.for_other_farms(bundle)
        return bundle.with_manifest(metrics=Figures(**bundle.manifest.metrics).model_dump(), origin=None)


def _unpacked(data: bytes) -> dict[str, bytes]:
    if len(data) > FILE_BYTES_MAX:
        raise LimitError(f"a bundle may have {FILE_BYTES_MAX:,} bytes at most")
    # Counted first, since merely listing a million entries takes seconds.
    if data.count(_ZIP_ENTRY) > _FILES_MAX:
        raise LimitError(f"a bundle may hold {_FILES_MAX} files at most")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_entries(entries := archive.infolist())
            # With a size, no more than that is ever unpacked, even if the entry lies about it.
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError):
        raise InvalidError("this is not a whole bundle; `herdline model export` writes one") from None


def _check_entries(entries: list[zipfile.ZipInfo]) -> None:
    if not {MANIFEST, ARRAYS} <= {entry.filename for entry in entries}:
        raise InvalidError(f"this is not a bundle: it lacks {MANIFEST} or {ARRAYS}")
    for entry in entries:
        if entry.filename not in (MANIFEST, ARRAYS) and not re.fullmatch(_GRAPH_FILE, entry.filename):
            raise InvalidError(f"a bundle holds only JSON, safetensors and ONNX, not {entry.filename[:80]!r}")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidError("a bundle's files may be compressed only with deflate")
    if sum(entry.file_size for entry in entries) > UNPACKED_BYTES_MAX:
        raise LimitError(f"a bundle may unpack to {UNPACKED_BYTES_MAX:,} bytes at most")


def _check_manifest(manifest: Manifest) -> None:
    family = family_named(manifest.family)
    family.architecture(manifest.architecture or "?")
    if not manifest.trained:
        raise InvalidError("this bundle is a baseline, which every farm has already")
    if not family.can_feed(manifest.params):
        raise InvalidError(f"this {family.name} model is from a later Herdline; upgrade to import it")
    for name, value in manifest.params.items():
        if not _within_limits(family, name, value):
            raise LimitError(f"the bundle's {name[:80]!r} is beyond what {family.name} takes: {value!r:.100}")
    if (labels := manifest.params.get("labels", [])) != sorted(labels):
        raise InvalidError("the bundle's labels are not in order")
    if manifest.outputs != family.outputs(manifest.params):
        raise InvalidError(f"the bundle's outputs are not those of {family.name}")
    # Training builds a network of this shape when it starts from the model.
    if any(np.max(size, initial=0) > _NUMBER_MAX for size in manifest.config.get("shape", {}).values()):
        raise LimitError(f"no size in a network's shape may be over {_NUMBER_MAX:,}")


def _within_limits(family: Family, name: str, value: Any) -> bool:
    """The params decide how much history is read for every answer."""
    if limits := getattr(family, "limits", {}).get(name):
        return type(value) is int and limits[0] <= value <= limits[1]
    if isinstance(value, list):
        distinct = len(value) <= _NAMES_MAX and len(set(value)) == len(value)
        return distinct and all(
            isinstance(text, str) and clean_id(name, text) == text != "" for text in value
        )
    if isinstance(value, str):
        return clean_id(name, value) == value
    return value is None or (isinstance(value, int | float) and 0 <= value <= _NUMBER_MAX)
