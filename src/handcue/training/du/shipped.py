"""The built-in bisl model, from the default model's data."""

from dataclasses import replace
from pathlib import Path

from handcue.datasets.hands import Photo
from handcue.models.file import Model
from handcue.results import UNKNOWN
from handcue.skeleton import LITTLE_BASE, THUMB_TIP
from handcue.training.default.hands import load_photos
from handcue.training.default.manifest import ABOUT
from handcue.training.du.recipe import COMMON_ELLIPSE, Cascade
from handcue.training.request import Request

# Those with outlines that differ at 29 pixels. A hand that merely resembles one of them is left out of training.
_POSTURES = {"fist": "fist", "palm": "palm", "one": "one", "peace": "peace", "peace_inverted": "peace"}
_OTHER_HANDS = {"call", "mute", "ok", "rock", "unknown"}


def _renamed(photo: Photo) -> Photo | None:
    hands = []
    for hand in photo.hands:
        shape = hand.shapes[0] if len(hand.shapes) < 5 else None
        if shape == "thumb" and hand.landmarks is not None:
            name = "like" if hand.landmarks[THUMB_TIP, 1] < hand.landmarks[LITTLE_BASE, 1] else "dislike"
        elif shape in _POSTURES or shape in _OTHER_HANDS:
            name = _POSTURES.get(shape, UNKNOWN)
        else:
            return None
        hands.append(replace(hand, shapes=(name,)))
    return replace(photo, hands=hands)


def build(data: Path, work: Path, share: float = 1.0) -> Model:
    sets = load_photos(data)
    crops = [photo for photo in sets["hagrid-crops"][::3] if photo.hands[0].landmarks is not None]
    photos = [*sets["hagrid-frames"], *sets["finger-counts"], *sets["closeup-counts"], *sets["no-hands"], *crops]
    request = Request("bisl", steps=max(round(20_000 * share), 1), checkpoint=work / "bisl.pt")
    model = Cascade(list(filter(None, map(_renamed, photos))), COMMON_ELLIPSE).model(request, mirror=True)
    # Fewer windows than a trained model gets: this one is here for its speed.
    model.stages["locate"] |= {"proposals": 10, "overlap": 0.55}
    data_used = [credit for credit in ABOUT["data"] if not credit.startswith(("American", "Rendered"))]
    model.about = {
        **ABOUT,
        "description": "Du's cascade: six postures, for the smallest CPUs; needs colour",
        "data": data_used,
    }
    return model
