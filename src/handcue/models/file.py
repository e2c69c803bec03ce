"""The model file: a zip of a JSON manifest, ONNX graphs and plain arrays. Reading one runs no code."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from handcue.errors import ModelError, UsageError, reason
from handcue.files import replacing

FORMAT = 1
MAX_UNPACKED_BYTES = 2**30
BUILT_IN = Path(__file__).parent / "weights"
SUFFIX = ".handcue"
# The array that holds a digest of each file that a model learned from.
LEARNED_FROM = "learned-from"
_MANIFEST = "manifest.json"


@dataclass
class Model:
    """A model's contents.

    Attributes:
        labels: Its postures, in the order of the stages' scores.
        stages: For each filled slot, the stage's ``kind`` and its settings.
        about: Description, training data and licence.
        graphs: ONNX graphs, by the name of their slot.
        arrays: Plain arrays, by name.
    """

    labels: list[str]
    stages: dict[str, dict[str, Any]]
    about: dict[str, Any] = field(default_factory=dict)
    graphs: dict[str, bytes] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def part(self, *slots: str) -> Model:
        """A copy with only the stages of these slots."""
        return Model(
            list(self.labels),
            {slot: dict(stage) for slot, stage in self.stages.items() if slot in slots},
            dict(self.about),
            {slot: graph for slot, graph in self.graphs.items() if slot in slots},
            {name: array for name, array in self.arrays.items() if name.partition("/")[0] in slots},
        )

    def arrays_of(self, slot: str) -> dict[str, np.ndarray]:
        return {name.partition("/")[2]: array for name, array in self.arrays.items() if name.startswith(f"{slot}/")}

    def save(self, path: Path) -> None:
        manifest = {"format": FORMAT, "labels": self.labels, "stages": self.stages, "about": self.about}
        members = {_MANIFEST: json.dumps(manifest, indent=1).encode()}
        members |= {f"{name}.onnx": graph for name, graph in self.graphs.items()}
        for name, array in self.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        if sum(map(len, members.values())) > MAX_UNPACKED_BYTES:
            raise ModelError(f"{path}: the model is past the limit of {MAX_UNPACKED_BYTES >> 20} MB")
        try:
            with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
                for name, content in members.items():
                    # Weights barely compress, and unpacking them would slow every start.
                    method = zipfile.ZIP_STORED if name.endswith(".onnx") else zipfile.ZIP_DEFLATED
                    archive.writestr(zipfile.ZipInfo(name), content, method)
        except OSError as error:
            raise ModelError(f"{path}: {reason(error)}") from error


def built_in_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN.glob(f"*{SUFFIX}"))}


def load_model(name: str | Path) -> Model:
    """Read a built-in model by its name, or a model file by its path."""
    built_in = built_in_models()
    path = built_in.get(name, Path(name)) if isinstance(name, str) else name
    if not path.is_file():
        raise ModelError(f"{name}: no such model file, and the built-in models are: {', '.join(built_in)}")
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, name)
    except OSError as error:
        raise ModelError(f"{name}: {reason(error)}") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, RuntimeError) as error:
        raise ModelError(f"{name}: damaged, or not a handcue model ({reason(error)})") from error


def _read(archive: zipfile.ZipFile, name: str | Path) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ModelError(f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] > FORMAT:
        raise ModelError(
            f"{name}: has format {manifest['format']}, newer than this handcue's {FORMAT}: upgrade handcue"
        )
    model = Model(list(manifest["labels"]), dict(manifest["stages"]), dict(manifest["about"]))
    for member in archive.namelist():
        stem, _, suffix = member.rpartition(".")
        if suffix == "onnx":
            model.graphs[stem] = archive.read(member)
        elif suffix == "npy":
            model.arrays[stem] = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
    return model


def check_destination(path: Path) -> None:
    """Refuse, before any long work, a path where a model cannot go or would replace something else."""
    if path.exists() and not (path.is_file() and (path.suffix == SUFFIX or not path.stat().st_size or _is_model(path))):
        raise UsageError(f"{path} exists and is not a model file: choose another name")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UsageError(f"{path}: cannot write in {folder}")


def _is_model(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()
