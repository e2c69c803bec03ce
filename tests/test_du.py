import math
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scenes import SIZE, class_folders, gestures, held, overlap, photo, room, scene, track, varied_photos

from handcue import Recognizer, UsageError
from handcue.boxes import iou
from handcue.datasets.hands import Photo
from handcue.datasets.render import View
from handcue.locate.bisl import PAPER_SHARES, Bisl
from handcue.locate.bits import binarise, cell_means, score_windows
from handcue.reproduce.du.baselines import TemplateMatcher, sliding_window
from handcue.skin import Ellipse, depth_likelihood
from handcue.skin.likelihood import SkinLikelihood, skin_map
from handcue.training.du.proposals import Scene, mine_rejects
from handcue.training.du.samples import Sample, balanced_crops
from handcue.training.nets.du import DuNet

# A bright middle in a dark ring.
BLOB = np.pad(np.ones((6, 6)), 1, constant_values=-1)
seeds = st.integers(0, 10**6)


def approximation(masks, factors):
    signs = np.unpackbits(masks.astype(">u8").view(np.uint8)).reshape(-1, 64) * 2.0 - 1
    return (factors @ signs).reshape(8, 8)


@pytest.fixture(scope="module")
def bisl():
    return Recognizer("bisl")


@given(seeds, st.integers(1, 90), st.integers(1, 90), st.integers(1, 8), st.integers(1, 8))
def test_the_bit_kernel_equals_the_dense_dot_product(seed, height, width, terms, planes):
    rng = np.random.default_rng(seed)
    cells, (masks, factors) = rng.integers(0, 256, (height, width), np.uint8), binarise(rng.normal(size=(8, 8)), terms)
    scores = score_windows(cells, masks, factors, planes)
    assert scores.shape == (max(height - 7, 0), max(width - 7, 0))
    if scores.size:
        windows = sliding_window_view(cells >> (8 - planes) << (8 - planes), (8, 8))
        np.testing.assert_allclose(scores, np.einsum("yxij,ij->yx", windows, approximation(masks, factors)), atol=1e-6)


@given(seeds)
def test_each_binary_term_brings_the_weights_closer(seed):
    weights = np.random.default_rng(seed).normal(size=(8, 8))
    errors = [np.linalg.norm(weights - approximation(*binarise(weights, terms))) for terms in range(1, 7)]
    assert errors == sorted(errors, reverse=True)
    assert np.array_equal(approximation(*binarise(3 * BLOB, 1)), 3 * BLOB)


def test_the_ellipse_at_known_colours():
    along, across = np.array([math.cos(math.radians(43)), math.sin(math.radians(43))]), np.array([-0.682, 0.7314])
    ellipse = Ellipse()
    assert ellipse.table[103, 156] == 255
    assert ellipse.squared_distance(*((103, 155.6) + 20 * along)) == pytest.approx(400, abs=0.1)
    assert ellipse.squared_distance(*((103, 155.6) + 12.5 * across)) == pytest.approx(400, abs=0.1)
    assert ellipse.table[118, 169] == pytest.approx(255 * math.exp(-0.5), abs=2)


@given(seeds, st.integers(1, 5))
def test_the_fused_pass_converts_colour_as_opencv_does(seed, step):
    colours = np.random.default_rng(seed).integers(0, 256, (9, 11, 3), np.uint8)
    colours[0, :6] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [0, 255, 255], [255, 0, 255]]
    _, cr, cb = cv2.split(cv2.cvtColor(colours, cv2.COLOR_RGB2YCrCb))
    ellipse = Ellipse(sigma=60)
    likelihood = skin_map(colours.repeat(step, axis=0).repeat(step, axis=1), ellipse, step)
    assert np.abs(likelihood.astype(int) - ellipse.table[cb, cr]).max() <= 5


def test_cell_means_equal_area_resizing():
    likelihood = np.random.default_rng(0).integers(0, 256, (240, 360), np.uint8)
    means = cell_means(cv2.integral(likelihood), 0.0, 0.0, 6.0, 60, 40)
    assert np.abs(means.astype(int) - cv2.resize(likelihood, (60, 40), interpolation=cv2.INTER_AREA)).max() <= 1


@pytest.mark.parametrize("scale", [1, 2])
def test_windows_follow_the_frame_and_agree_with_sliding(scale):
    likelihood = np.zeros((240, 360), np.uint8)
    likelihood[90:150, 210:270], likelihood[30:66, 30:66] = 255, 200
    likelihood = likelihood.repeat(scale, axis=0).repeat(scale, axis=1)
    boxes = Bisl(BLOB, proposals=8, overlap=0.1).boxes(likelihood)
    assert boxes[:2] / scale == pytest.approx(np.array([[200, 80, 280, 160], [24, 24, 72, 72]]))
    assert np.triu(iou(boxes, boxes), 1).max() <= 0.1
    slid, scores = sliding_window(likelihood, BLOB, np.multiply(PAPER_SHARES, 240 * scale))
    assert (len(scores), slid[scores.argmax()].tolist()) == (3415, pytest.approx(boxes[0].tolist()))


def test_the_network_has_the_papers_size():
    assert sum(p.numel() for p in DuNet(10, paper=True).parameters()) == 130 + 1260 + 25_100 + 1010


def test_rejects_are_sorted_into_four_kinds_and_classes_are_balanced():
    likelihood = np.zeros((100, 300), np.uint8)
    likelihood[:, :200] = 200
    scene = Scene(Photo(photo), likelihood, np.array([[10, 10, 90, 90.0]]))
    boxes = np.array([[12, 12, 88, 88], [35, 35, 65, 65], [70, 0, 110, 40], [130, 0, 170, 40], [230, 0, 270, 40.0]])
    locator = Bisl(BLOB)
    locator.boxes = lambda _: boxes
    assert [kind for _, kind in mine_rejects(scene, locator)] == [0, 1, 2, 3]
    samples = [Sample(scene, boxes[0], 0)] * 1395 + [Sample(scene, boxes[1], 1)] * 14
    assert np.bincount(balanced_crops(samples, 1, np.random.default_rng(0)).classes).tolist() == [700, 700]


def test_template_matching_finds_its_template():
    likelihood = skin_map(photo("palm"), Ellipse(cb=113))
    matcher = TemplateMatcher([cv2.resize(likelihood[60:240, 70:250], (29, 29), interpolation=cv2.INTER_AREA)])
    assert matcher(photo("palm"), likelihood, np.array([90, 180]), 1)[0] == pytest.approx([70, 60, 250, 240], abs=3)


@pytest.mark.parametrize("name", ["palm", "peace", "like"])
def test_the_shipped_cascade_names_a_clear_hand(bisl, name):
    view = View(250, 180, 120)
    result = bisl.recognize(scene((name, view)), "rgb")
    assert result.hands[0].gesture == name
    assert overlap(result.hands[0].box, name, view) > 0.3


def test_a_depth_map_stands_in_for_skin(bisl, recognizer):
    depth = np.where(skin_map(photo("palm"), Ellipse(cb=113)) > 100, 600, 2000).astype(np.uint16)
    depth[:20] = 0
    likelihood = depth_likelihood(depth)
    assert set(np.unique(likelihood[:20])) == {0}
    assert bisl.recognize_map(likelihood).hands[0].gesture == "palm"
    with pytest.raises(UsageError, match="bisl"):
        recognizer.recognize_map(likelihood)


def test_a_grey_picture_is_told_to_need_colour(cli):
    Image.fromarray(photo()).convert("L").save("grey.jpg")
    run = cli("recognize", "grey.jpg", "--model", "bisl")
    assert (run.status, run.out) == (1, "")
    assert "grey.jpg: the picture is grey, and this model needs colour" in run.err


def test_a_video_may_fade_to_black_and_keeps_its_events(bisl):
    black = np.zeros_like(room(*SIZE))
    _, events = track(bisl, [(-0.1, black), *held("palm"), (1.0, black)])
    assert [(event.gesture, event.phase, event.hands) for event in events] == [
        ("palm", "start", (1,)),
        ("palm", "end", (1,)),
    ]


def test_the_ellipse_adapts_to_the_hand_within_bounds():
    stage, box = SkinLikelihood(cb=113), np.array([0, 0, 64, 64.0])
    for colour, gain in (((190, 165, 165), 80), ((40, 60, 220), 0)):
        hand, adapted = np.full((64, 64, 3), colour, np.uint8), stage
        for _ in range(20):
            adapted = adapted.adapted(hand, box)
        assert int(adapted(hand)[0, 0]) - int(stage(hand)[0, 0]) >= gain
        assert math.dist((adapted.ellipse.cb, adapted.ellipse.cr), (113, 155.6)) < 14.01


def test_each_video_adapts_by_itself_and_wide_accepts_more(bisl):
    adaptive = Recognizer("bisl", light="adaptive")
    tracker = adaptive.tracker()
    for time, picture in held("palm"):
        assert tracker.update(picture, time, "rgb").hands[0].gesture == "palm"
    assert tracker.pipeline.skin.ellipse != adaptive.pipeline.skin.ellipse == bisl.pipeline.skin.ellipse
    assert Recognizer("bisl", light="wide").pipeline.skin(photo()).mean() > bisl.pipeline.skin(photo()).mean()


def test_train_on_class_folders(cli):
    class_folders(Path("set"), {"open": "palm", "two": "peace"}, 16, size=(240, 180))
    assert cli("train", "bisl", "set", "--out", "m", "--steps", 300).status == 0
    for pose, label in (("palm", "open"), ("peace", "two")):
        assert gestures(Recognizer("m").recognize(next(varied_photos(pose, 1, 7, (240, 180))), "rgb"))[0] == label


def test_the_reproduction_reports_every_experiment(cli):
    poses = {"Five": "palm", "V": "peace"}
    class_folders(Path("marcel/Marcel-Train"), poses, 10, size=(90, 90))
    for background in ("uniform", "complex"):
        class_folders(
            Path("marcel/Marcel-Test"), {f"{k}/{background}": v for k, v in poses.items()}, 2, 1, size=(90, 90)
        )
    assert cli("reproduce", "du", "--data", ".", "--share", 0.002).status == 0
    page = Path("reproduce-du.html").read_text()
    assert (page.count("<h2>"), page.count("<img"), "96.1%" in page, "it leaks" in page) == (5, 2, True, True)
