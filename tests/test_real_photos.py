"""The shipped weights on public photos that they were not trained on."""

import numpy as np
import pytest
from common import hagrid_val, linto
from teaching import taught

from handcue.datasets.readers import read_dataset
from handcue.evaluation.photos import is_right, named_postures
from handcue.training.default.sources import handless_photos


@pytest.mark.parametrize(
    ("name", "photos", "count", "least"), [("hagrid-frames", hagrid_val, 630, 0.91), ("linto", linto, 294, 0.85)]
)
def test_postures(recognizer, real_data, name, photos, count, least):
    right = [
        is_right(recognizer.recognize(picture, "rgb").hands, truths) for picture, truths, _ in photos(real_data(name))
    ]
    assert len(right) == count
    assert np.mean(right) >= least


def test_a_taught_posture_leaves_a_turned_built_in_one_alone(recognizer, real_data):
    # Some of Marcel's pointing hands look like a thumb held out, but they are upright, and a dislike lies on its side.
    marcel = read_dataset(real_data("marcel") / "marcel")
    pointing, _ = taught(marcel, sorted({example.labels[0] for example in marcel}), "default", seed=0)
    dislikes = [picture for picture, truths, _ in hagrid_val(real_data("hagrid-frames")) if truths == {"dislike"}]
    before, after = (
        sum("dislike" in named_postures(each.recognize(picture, "rgb").hands) for picture in dislikes)
        for each in (recognizer, pointing)
    )
    assert after == before > 5


def test_photos_without_hands(recognizer, real_data):
    _, kept_out = handless_photos(real_data("no-hands"))
    assert len(kept_out) == 415
    assert np.mean([not is_right(recognizer.recognize(path).hands, []) for path in kept_out]) <= 0.01


@pytest.mark.parametrize(
    ("name", "count"), [("asl-letters", 720), ("closeup-counts", 839), ("finger-counts", 700), ("marcel", 5531)]
)
def test_the_readers_take_real_sets(real_data, name, count):
    assert len(read_dataset(real_data(name) / name)) == count
