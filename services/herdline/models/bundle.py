"""A model as one file: a zip of JSON, safetensors and ONNX. Nothing in it is code, and nothing is pickled."""

import io
import zipfile
from dataclasses import dataclass, field, replace
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import BUNDLE_FORMAT, Manifest


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    """A network's weights are under `GRAPH/NAME`."""
    graphs: dict[str, bytes] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        """The same bundle always gives the same bytes."""
        files = {
            "manifest.json": self.manifest.model_dump_json().encode(),
            "arrays.safetensors": safetensors.numpy.save(
                {k: v.copy(order="C") for k, v in self.arrays.items()}
            ),
            **{f"{name}.onnx": graph for name, graph in sorted(self.graphs.items())},
        }
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
        return buffer.getvalue()

    def answers_like(self, other: "Bundle") -> bool:
        """Whether they differ in nothing but their figures."""
        ours, theirs = (
            replace(b, manifest=b.manifest.model_copy(update={"metrics": {}})) for b in (self, other)
        )
        return ours.to_bytes() == theirs.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Bundle":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            manifest = Manifest.model_validate_json(archive.read("manifest.json"))
            if manifest.format > BUNDLE_FORMAT:
                raise InvalidError(f"this bundle has format {manifest.format}, from a later Herdline")
            graphs = {
                n.removesuffix(".onnx"): archive.read(n) for n in archive.namelist() if n.endswith(".onnx")
            }
            return cls(manifest, safetensors.numpy.load(archive.read("arrays.safetensors")), graphs)
