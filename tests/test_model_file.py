import io
import json
import os
import zipfile

import numpy as np
import pytest

from handcue import ModelError, Recognizer
from handcue.models import file
from handcue.models.file import Model, built_in_models, load_model


def altered(tmp_path, manifest=(), members=()):
    """The default model with other manifest entries or members."""
    with zipfile.ZipFile(built_in_models()["default"]) as source:
        contents = {name: source.read(name) for name in source.namelist()}
    contents["manifest.json"] = json.dumps(json.loads(contents["manifest.json"]) | dict(manifest))
    with zipfile.ZipFile(tmp_path / "a.handcue", "w") as archive:
        for name, content in (contents | dict(members)).items():
            archive.writestr(name, content)
    return tmp_path / "a.handcue"


def test_a_model_survives_saving(tmp_path):
    Model(["挥手"], {"locate": {"kind": "x"}}, {"licence": "y"}, {"locate": b"graph"}, {"locate/w": np.eye(2)}).save(
        tmp_path / "m"
    )
    model = load_model(tmp_path / "m")
    assert (model.labels, model.about, model.graphs) == (["挥手"], {"licence": "y"}, {"locate": b"graph"})
    assert np.array_equal(model.arrays["locate/w"], np.eye(2))


def test_shipped_weights_are_small_and_name_no_folder():
    contents = [path.read_bytes() for path in built_in_models().values()]
    assert 0 < sum(map(len, contents)) < 20e6
    assert not any(b"site-packages" in content for content in contents)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"manifest": {"format": 99}}, "newer"),
        ({"manifest": {"stages": {}}}, "no locate stage"),
        ({"manifest": {"labels": ["only"]}}, "damaged"),
        ({"manifest": {"stages": {"locate": {"kind": "radar"}}}}, "'radar'"),
        ({"manifest": {"stages": {"locate": {"kind": "detector"}}}}, "damaged"),
        ({"members": {"manifest.json": "[1"}}, "damaged"),
        ({"members": {"locate.onnx": "junk"}}, "cannot be loaded"),
    ],
)
def test_a_bad_model_names_its_fault(tmp_path, changes, cause):
    with pytest.raises(ModelError, match=cause):
        Recognizer(altered(tmp_path, **changes))


def test_a_cut_off_or_corrupt_model_is_damaged(tmp_path):
    content = built_in_models()["default"].read_bytes()
    for broken in (content[:100_000], content[:100_000] + b"corrupt" + content[100_007:]):
        (tmp_path / "a").write_bytes(broken)
        with pytest.raises(ModelError, match="damaged"):
            load_model(tmp_path / "a")


def test_a_pickled_array_is_not_loaded(tmp_path):
    np.save(pickled := io.BytesIO(), np.array([{}], object))
    with pytest.raises(ModelError, match="damaged"):
        load_model(altered(tmp_path, members={"x.npy": pickled.getvalue()}))


def test_the_unpacked_size_has_a_limit(monkeypatch):
    monkeypatch.setattr(file, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(ModelError, match="limit of 1 MB"):
        load_model("default")


def test_a_full_disk_keeps_the_old_model(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ModelError, match="No space left"):
        load_model("default").save(tmp_path / "m")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
