import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scenes import SIZE, class_folders, gestures, overlap, room, scene, varied_photos

from handcue import Recognizer
from handcue.datasets.render import View
from handcue.evaluation.scores import Scores, wilson_interval
from handcue.training import run
from handcue.training.nets.lenet import DESIGNS, BinPyramid, LeNet, hinge_loss

CLASSES = {"<b>open": "palm", "closed": "fist"}
QUICK = ("--steps", 60, "--size", 40)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("classes"), CLASSES, 20)


@pytest.mark.parametrize(
    ("arch", "width"),
    [("lenet", 50 * 21**2), ("lenet-spp", 50 * 195), ("lenet-nin", 64 * 11**2), ("nin-spp", 12_480)],
)
def test_the_papers_shapes(arch, width):
    assert LeNet(DESIGNS[arch], 6, (96, 96)).head[0].in_features == width


def test_the_hinge_is_one_against_the_rest():
    assert hinge_loss(torch.tensor([[0.5, -2.0, 0.25], [-1.0, 3.0, -1.0]]), torch.tensor([0, 1])) == (0.5 + 1.25) / 2


@given(st.integers(1, 30), st.integers(1, 30))
def test_bins_equal_adaptive_pooling_at_any_size(height, width):
    maps = torch.rand(2, 3, height, width, generator=torch.Generator().manual_seed(height))
    expected = [torch.nn.functional.adaptive_max_pool2d(maps, bins).flatten(1) for bins in (6, 3, 1)]
    assert torch.equal(BinPyramid()(maps), torch.cat(expected, 1))


def test_calibration_makes_scores_match_accuracy():
    network = LeNet(replace(DESIGNS["lenet"], normalised=False), 2, (32, 32))
    network.margins = lambda margins: margins
    margins, classes = torch.tensor([[1.0, -1.0]]).repeat(1000, 1), torch.tensor([0] * 700 + [1] * 300)
    network.calibrate(margins, classes)
    assert network(margins)[0, 0] == pytest.approx(0.7, abs=0.02)


def test_scores_with_known_answers():
    scores = Scores(list("aaabb"), list("aabb?"))
    assert scores.confusion.tolist() == [[2, 1, 0], [0, 1, 1]]
    assert scores.per_class()["b"] == {"count": 2, "recall": 0.5, "precision": 0.5}
    assert wilson_interval(90, 100) == pytest.approx((0.8256, 0.9448), abs=1e-4)


def test_train_then_recognise_and_evaluate(cli, folders):
    trained = cli("train", "nin-spp", folders, "--out", "m.handcue", *QUICK, "--group", r"p\d+")
    assert (trained.status, trained.err) == (0, "")
    assert [path.name for path in Path().iterdir()] == ["m.handcue"]
    (hand,) = Recognizer("m.handcue").recognize(next(varied_photos("fist", 1, seed=9)), "rgb").hands
    assert (hand.gesture, hand.box) == ("closed", (0, 0, 200, 200))

    figures = json.loads(cli("evaluate", folders, "--model", "m.handcue", "--json").out)
    assert (figures["count"], figures["accuracy"]) == (6, 1.0)
    assert "34 examples that the model learned from" in figures["notes"][1]

    class_folders(Path("swapped"), {"<b>open": "fist", "closed": "fist"}, 2, seed=5)
    assert "50.0% (2 of 4" in cli("evaluate", "swapped", "--model", "m.handcue", "--report", "r.html").out
    page = Path("r.html").read_text()
    assert (page.count("<figure>"), "<b>" in page, "&lt;b&gt;open as closed" in page) == (2, False, True)


def test_bins_take_any_shape_through_onnx(cli, folders):
    assert (
        cli("train", "lenet-spp", folders, "--out", "m", *QUICK, "--pyramid", "bins", "--loss", "softmax").status == 0
    )
    for size in ((240, 200), (200, 240)):
        assert gestures(Recognizer("m").recognize(next(varied_photos("fist", 1, 9, size)), "rgb")) == ["closed"]


def test_a_classifier_behind_a_locator(cli, folders):
    assert (
        cli("train", "lenet", folders, "--out", "m", "--steps", 150, "--size", 40, "--locator", "default").status == 0
    )
    view = View(300, 190, 110)
    (hand,) = Recognizer("m").recognize(scene(("fist", view)), "rgb").hands
    assert hand.gesture == "closed"
    assert overlap(hand.box, "fist", view) > 0.5
    assert Recognizer("m").recognize(room(*SIZE), "rgb").hands == []


def test_a_stopped_run_is_never_lost_by_accident(cli, folders, monkeypatch):
    command = ("train", "lenet", folders, "--out", "m", *QUICK, "--paper")
    with monkeypatch.context() as patch:
        patch.setattr(run.Model, "save", lambda *_: exit(9))
        assert cli(*command).status == 9
    assert "--resume" in cli(*command).err
    assert "other data or options" in cli(*command, "--resume", "--seed", 1).err
    assert cli(*command, "--resume").status == 0
    assert [path.name for path in Path().iterdir()] == ["m"]


def test_bad_requests_are_refused_before_training(cli, folders):
    Path("notes.txt").write_text("mine")
    shutil.copytree(folders / "closed", "one/closed")
    assert "not a model file" in cli("train", "lenet", folders, "--out", "notes.txt").err
    assert "nin-spp" in cli("train", "resnet", folders, "--out", "m").err
    assert "two classes" in cli("train", "lenet", "one", "--out", "m").err
    assert "no such folder" in cli("train", "lenet", "gone", "--out", "m").err


def test_the_reproduction_reports_every_experiment(cli):
    poses = dict(zip("012345", ("fist", "one", "peace", "three", "four", "palm"), strict=True))
    for seed, part in enumerate(("train", "test")):
        class_folders(Path("digits", part), poses, 2, seed, size=(24, 24))
    pixels, labels = np.random.default_rng(0).integers(0, 255, (20, 20, 20), np.uint8), np.arange(20) % 10
    np.savez("mnist.npz", x_train=pixels, y_train=labels, x_test=pixels, y_test=labels)
    assert cli("reproduce", "feng", "--data", ".", "--runs", 2, "--share", 0.001).status == 0
    page = Path("reproduce-feng.html").read_text()
    assert (page.count("<h2>"), page.count("<img"), page.count("±"), "94.2%" in page) == (5, 3, 16, True)
