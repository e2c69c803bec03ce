"""What the default model's file says beside its networks."""

from handcue.models.file import Model
from handcue.skeleton import FINGERS, LITTLE_BASE, MIDDLE_BASE, THUMB_TIP, WRIST
from handcue.training.default.batches import CROP_MARGIN, CROP_SIZE
from handcue.training.default.sources import SHAPES


def _posture(shape: str, within: int, axis: tuple[int, int] = (WRIST, MIDDLE_BASE), towards: int = 0) -> dict:
    return {"shape": shape, "axis": axis, "towards": towards, "within": within}


# A hand that hangs or lies at rest must not read as a gesture, so no posture holds upside down.
_POSTURES = {
    **{shape: _posture(shape, 120) for shape in SHAPES if shape not in ("thumb", "unknown", "nothing")},
    "fist": {**_posture("fist", 120), "closed": True},
    # With few real examples, the network is apt to take any three spread fingers for four.
    "four": {**_posture("four", 120), "raised": FINGERS[1:]},
    "call": _posture("call", 150),
    "stop": _posture("stop", 100),
    "stop_inverted": _posture("stop_inverted", 65),
    "like": _posture("thumb", 50, (LITTLE_BASE, THUMB_TIP)),
    "dislike": _posture("thumb", 50, (LITTLE_BASE, THUMB_TIP), 180),
}
ABOUT = {
    "description": "HaGRID's 18 postures with landmarks, four swipes and wave",
    "licence": "HaGRID's licence (attribution, share-alike)",
    "data": [
        "HaGRID (Kapitanov, Kvanchiani, Nagaev, Kraynov, Makhliarchuk), github.com/hukenovs/hagrid",
        "HandsDataset (SubhiH), Apache-2.0",
        "hand-gesture-recognition-y5827 (Lebanese University, Roboflow Universe), CC BY 4.0",
        "American Sign Language Letters (David Lee, Roboflow Universe), public domain",
        "Photos without hands from FairFace, London Set, DreamBooth, Clothing, Grocery Store and Open Images",
        "Landmarks model-labelled by MediaPipe 0.10.21",
        "Rendered hands",
    ],
}


def default_model(detector: bytes, second_look: bytes) -> Model:
    labels = sorted(_POSTURES)
    sides = {"long_side": 256, "closer_side": 480, "nearby_side": 128}
    locate = {"kind": "detector", **sides, "threshold": 0.3, "overlap": 0.35}
    posture = {
        "kind": "second-look",
        "size": CROP_SIZE,
        "margin": CROP_MARGIN,
        "shapes": SHAPES,
        "postures": [_POSTURES[label] for label in labels],
    }
    return Model(
        labels,
        {"locate": locate, "posture": posture, "motion": {"kind": "swipes"}},
        dict(ABOUT),
        {"locate": detector, "posture": second_look},
    )
