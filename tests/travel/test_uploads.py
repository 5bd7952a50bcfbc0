"""An uploaded bundle is refused unless it is sound, and within its limits on any input."""

import io
import pickle
import struct
import zipfile
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import TensorProto
from onnx.helper import make_node

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.predictions import ModelKey, Origin, Upload
from herdline.models import runner
from herdline.models.bundle import Bundle
from herdline.models.model import Model
from herdline.models.onnx_graph import export_nodes
from herdline.models.untrusted import trial
from herdline.models.untrusted.graphs import check_graph
from herdline.models.untrusted.opening import open_upload
from herdline.service.models import training
from tests.travel.moving import export, live, upload


@pytest.fixture
def farm(rig):
    return rig.farm(simulated=True)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def files_in(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(content, part, **changes):
    bundle = Bundle.from_bytes(content)
    return bundle.with_manifest(**{part: getattr(bundle.manifest, part) | changes}).to_bytes()


def graph(*nodes, features=3, outputs=3):
    return export_nodes("g", nodes, features, outputs).graphs["g"]


def ints(name, *values):
    return make_node("Constant", [], [name], value_ints=values)


def test_each_familys_bundle_from_0_1_0_is_imported_by_an_empty_farm_and_exported_again(
    farm, released, tried_here
):
    for family, content in released.items():
        found = upload(farm, content, f"C:\\models\\{family}.zip")
        assert (found.model.live, found.model.origin.file) == (True, f"{family}.zip")
        assert bool(found.missing_inputs) == (family != "behavior")
        assert upload(farm, content).version == found.version
        before, after = Bundle.from_bytes(content), Bundle.from_bytes(export(farm, family))
        assert (after.graphs, after.manifest.params) == (before.graphs, before.manifest.params)


def test_a_file_that_is_no_sound_bundle_is_refused_and_nothing_is_stored(rig, farm, released, tried_here):
    good, climate = released["behavior"], released["barn_climate"]
    files = files_in(good)
    claims_more = bytearray(good)
    struct.pack_into("<I", claims_more, good.rindex(b"PK\x01\x02") + 24, 2_000_000_000)
    cases = {
        "not a whole bundle": good[:-40],
        "it lacks manifest.json": zipped({"weights.csv": "animal"}),
        "not 'model.pkl'": zipped(files | {"model.pkl": pickle.dumps(1)}),
        r"not '\.\./a.onnx'": zipped(files | {"../a.onnx": b""}),
        "only with deflate": zipped(files, zipfile.ZIP_BZIP2),
        "64 files at most": zipped(files | {f"g{n}.onnx": b"" for n in range(70)}),
        "unpack to 128,000,000": bytes(claims_more),
        "256,000 bytes each": zipped(files | {"manifest.json": " " * 300_000}),
        "damaged: .*[Hh]eader": zipped(files | {"arrays.safetensors": bytes(16)}),
        "damaged: examples": edited(good, "metrics", examples=-1),
        "'window' is beyond": edited(climate, "params", window=10**9),
        "'around' is beyond": edited(climate, "params", around=[f"v{n}" for n in range(500)]),
        "outputs are not those": edited(climate, "params", horizon=70),
        "later Herdline": edited(climate, "params", edition=99),
        "members may be 64 at most": edited(good, "config", hyper={"members": 10**6}),
        "network's shape": edited(good, "config", shape={"features": 10**9}),
        r"answers have the shape": edited(good, "params", labels=["a"]),
        "graph in the bundle is damaged": zipped(files | {"classifier.onnx": b"\xff" * 9}),
    }
    for problem, content in cases.items():
        with pytest.raises((InvalidError, LimitError), match=problem):
            upload(farm, content)
    assert not farm.call("Models.ListModels").versions
    with pytest.raises(InvalidError, match="only a simulated farm"):
        upload(rig.farm("real"), good)
    with pytest.raises(LimitError, match="64,000,000 bytes"):
        open_upload(bytes(64_000_001))


@pytest.mark.parametrize(
    ("problem", "nodes"),
    [
        ("operator 'Loop'", [make_node("Loop", ["x0"], ["y"])]),
        ("operator 'Relu'", [make_node("Relu", ["x0"], ["y"], domain="com.microsoft")]),
        (
            "size from the data",
            [make_node("Cast", ["x0"], ["n"], to=TensorProto.INT64), make_node("Expand", ["x0", "n"], ["y"])],
        ),
        (
            "whole numbers",
            [
                make_node("Cast", ["x0"], ["n"], to=TensorProto.INT64),
                make_node("Div", ["n", "n"], ["q"]),
                make_node("Cast", ["q"], ["y"], to=TensorProto.FLOAT),
            ],
        ),
        ("in order", [make_node("Expand", ["x0", "n"], ["y"]), make_node("Abs", ["x0"], ["n"])]),
    ],
)
def test_a_graph_whose_cost_could_depend_on_its_input_is_refused(problem, nodes):
    with pytest.raises(InvalidError, match=problem):
        check_graph(graph(*nodes))


def test_a_graph_may_not_point_to_a_file():
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[3], data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="weights.bin")
    with pytest.raises(InvalidError, match="external data"):
        check_graph(
            graph(make_node("Constant", [], ["w"], value=tensor), make_node("Add", ["x0", "w"], ["y"]))
        )


def test_a_tree_that_leads_back_is_refused(released):
    model = onnx.load_from_string(sound := Bundle.from_bytes(released["intake"]).graphs["trees"])
    check_graph(sound)
    given = {attribute.name: attribute for attribute in model.graph.node[0].attribute}
    given["nodes_truenodeids"].ints[list(given["nodes_modes"].strings).index(b"BRANCH_LEQ")] = 0
    with pytest.raises(InvalidError, match="leads back"):
        check_graph(model.SerializeToString())


def test_the_trial_has_a_process_of_its_own_whose_memory_is_limited(farm, released):
    bundle = Bundle.from_bytes(released["behavior"])
    model = onnx.load_from_string(bundle.graphs["classifier"])
    # It answers well, but takes 1.2 GB to do so.
    last = next(node for node in model.graph.node if "y" in node.output)
    last.output[0] = "answer"
    model.graph.node.extend(
        [
            ints("size", 300_000_000),
            make_node("ReduceSum", ["answer"], ["sum"], keepdims=0),
            make_node("Expand", ["sum", "size"], ["large"]),
            make_node("ReduceSum", ["large"], ["total"], keepdims=0),
            make_node("Min", ["answer", "total"], ["y"]),
        ]
    )
    with pytest.raises((InvalidError, LimitError), match=r"memory|bad_alloc"):
        upload(farm, replace(bundle, graphs={"classifier": model.SerializeToString()}).to_bytes())


def test_a_slow_model_is_refused(farm, released, tried_here, monkeypatch):
    monkeypatch.setattr(trial, "_SECOND_S_MAX", 1e-9)
    with pytest.raises(LimitError, match="CPU seconds"):
        upload(farm, released["behavior"])


def test_an_uploaded_graph_gets_only_the_numbers_of_rows_that_it_was_tried_with(released):
    plain = Model(bundle := Bundle.from_bytes(released["behavior"]))
    uploaded, sizes = Model(bundle.with_manifest(origin=Origin(upload=Upload(file="a", sha256="")))), []
    run = uploaded._graphs["classifier"]
    uploaded._graphs["classifier"] = lambda arrays: sizes.append(len(arrays[0])) or run(arrays)
    inputs = {
        "motion": np.random.default_rng(0).random((256 + 64 + 5, plain.config["shape"]["features"]), "f4")
    }
    assert uploaded.predict(inputs) == pytest.approx(plain.predict(inputs), abs=1e-6)
    assert sizes == [64] * 5 + [8]


def test_a_tenants_live_imports_share_a_limit_and_another_tenants_have_their_own(
    rig, farm, released, monkeypatch
):
    monkeypatch.setattr(trial, "try_apart", lambda *_: training.UPLOADS_MB_MAX // 2)
    upload(farm, released["behavior"]), upload(farm, released["stress"])
    with pytest.raises(LimitError, match="roll another back"):
        upload(farm, released["intake"])
    assert not live(farm, "intake")
    assert upload(rig.farm("south", simulated=True), released["stress"]).model.live
    assert upload(rig.farm(tenant="other", simulated=True), released["intake"]).model.live
    farm.call("Models.RollBackModel", family="behavior")
    assert upload(farm, released["intake"]).model.live


def test_large_imports_do_not_push_a_small_one_out_of_memory_and_copies_load_once(released):
    bundle, loaded = Bundle.from_bytes(released["behavior"]), []

    def fetch(key):
        loaded.append(key.digest)
        size = 1 if key.digest == "small" else runner.UPLOADS_MB_MAX // 2
        return bundle.with_manifest(
            origin=Origin(upload=Upload(file="a", sha256="", memory_mb=size))
        ).to_bytes()

    inputs, models = (
        {"motion": np.zeros((1, bundle.manifest.config["shape"]["features"]), "f4")},
        runner.LocalRunner(fetch, 9),
    )
    for farm_id, digest in enumerate(("small", "a", "b", "c", "small", "a")):
        assert len(models.run([(ModelKey(farm_id, "behavior", 1, digest), inputs)])[0]) == 1
    assert loaded == ["small", "a", "b", "c", "a"]
