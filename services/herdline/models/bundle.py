"""A model as one file: a zip of JSON, safetensors and ONNX. Nothing in it is code, and nothing is pickled."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import BUNDLE_FORMAT, Manifest

MANIFEST, ARRAYS = "manifest.json", "arrays.safetensors"


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    """A network's weights are under `GRAPH/NAME`."""
    graphs: dict[str, bytes] = field(default_factory=dict)

    def to_bytes(self, compressed: bool = True) -> bytes:
        """The same bundle always gives the same bytes."""
        files = {
            MANIFEST: self.manifest.model_dump_json().encode(),
            ARRAYS: safetensors.numpy.save({k: v.copy(order="C") for k, v in self.arrays.items()}),
            **{f"{name}.onnx": graph for name, graph in sorted(self.graphs.items())},
        }
        method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, method, 1)
        return buffer.getvalue()

    def with_manifest(self, **changes: Any) -> "Bundle":
        return replace(self, manifest=self.manifest.model_copy(update=changes))

    def answers_like(self, other: "Bundle") -> bool:
        """Whether they differ in nothing but their figures."""
        ours, theirs = (bundle.with_manifest(metrics={}) for bundle in (self, other))
        return ours.to_bytes() == theirs.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Bundle":
        """For bundles that Herdline stored. `untrusted.opening` reads those that someone uploads."""
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return cls.from_files({name: archive.read(name) for name in archive.namelist()})

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "Bundle":
        manifest = Manifest.model_validate_json(files[MANIFEST])
        if manifest.format > BUNDLE_FORMAT:
            raise InvalidError(f"this bundle has format {manifest.format}, from a later Herdline")
        graphs = {name.removesuffix(".onnx"): data for name, data in files.items() if name.endswith(".onnx")}
        return cls(manifest, safetensors.numpy.load(files[ARRAYS]), graphs)
