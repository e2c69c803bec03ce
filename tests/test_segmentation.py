import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from handcue.evaluation.masks import mask_iou, mean_iou, read_masked
from handcue.skin import segment
from handcue.skin.segmentation import METHODS

SKIN, WALL = (200, 150, 125), (60, 110, 170)


def patch_on_wall(width=640, height=480, skin=SKIN):
    picture, truth = np.full((height, width, 3), WALL, np.uint8), np.zeros((height, width), np.uint8)
    for canvas, colour in ((picture, skin), (truth, 255)):
        cv2.circle(canvas, (width // 3, height // 2), min(width, height) // 4, colour, -1)
    return picture, truth


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [(640, 480), (201, 333), (1921, 1081)])
def test_each_method_finds_a_patch_of_skin(method, size):
    picture, truth = patch_on_wall(*size)
    assert mask_iou(segment(picture, "rgb", method), truth) > 0.94
    assert mask_iou(segment(picture[..., ::-1], "bgr", method), truth) > 0.94


@pytest.mark.parametrize("skin", [(245, 205, 185), (160, 110, 80), (90, 58, 42)])
def test_fused_finds_light_and_dark_skin(skin):
    picture, truth = patch_on_wall(skin=skin)
    assert mask_iou(segment(picture, "rgb"), truth) > 0.94


@given(st.integers(0, 2**32 - 1), st.integers(1, 500), st.integers(1, 500), st.sampled_from([(0, 0, 0), (0, 50, 90)]))
def test_a_picture_without_skin_gives_an_empty_mask(seed, width, height, tint):
    greys = np.random.default_rng(seed).integers(0, 160, (height, width, 1), np.uint8)
    mask = segment(greys + np.uint8(tint), "rgb")
    assert mask.shape == (height, width)
    assert not mask.any()


def test_the_command_writes_a_mask_for_each_photo(cli, tmp_path):
    picture, truth = patch_on_wall()
    Image.fromarray(picture).save(tmp_path / "a.b.jpg", quality=95)
    (tmp_path / "broken.jpg").write_text("no picture")
    run = cli("segment", "broken.jpg", "a.b.jpg", "--out", "masks")
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert "broken.jpg" in run.err
    assert mask_iou(np.asarray(Image.open(tmp_path / "masks" / "a.b.png")), truth) > 0.94

    assert cli("segment", "a.b.jpg", "--out", "colour", "--colour", "--method", "hsv").status == 0
    coloured = np.asarray(Image.open(tmp_path / "colour" / "a.b.png"))
    assert np.abs(coloured[240, 213].astype(int) - SKIN).max() < 4
    assert not coloured[0, 0].any()


def test_the_command_never_replaces_an_input(cli, tmp_path):
    Image.fromarray(patch_on_wall()[0]).save(tmp_path / "a.png")
    assert cli("segment", "a.png", "--out", ".").status == 2
    assert Image.open(tmp_path / "a.png").mode == "RGB"


def test_fused_beats_both_single_methods_on_real_masks(real_data):
    pairs = read_masked(real_data("skin-masks") / "skin-masks" / "test")
    scores = {name: mean_iou(method, pairs) for name, method in METHODS.items()}
    assert scores["fused"] >= 0.77
    assert scores["fused"] > max(scores["hsv"], scores["ellipse"])
