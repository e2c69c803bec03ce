import json

import numpy as np
import pytest
import torch
from PIL import Image
from scenes import overlap, scene, true_landmarks
from torchvision.models.detection import ssd300_vgg16

import handcue
from handcue.datasets.example import Example
from handcue.datasets.render import View
from handcue.evaluation.detections import score_boxes
from handcue.models.file import load_model
from handcue.results import Hand, Result
from handcue.skeleton import outline_box
from handcue.training.detection.batches import BoxedBatches
from handcue.training.export import export
from handcue.training.nets.darknet import Mish, yolov3, yolov4
from handcue.training.nets.parts import standardise
from handcue.training.nets.ssd import SCALES, Ssd

SIZE = (128, 96)
SHOWN = [(name, View(x, 58, length)) for name in ("fist", "palm") for x, length in ((40, 60), (64, 66), (88, 56))]


def parameters(network):
    return sum(parameter.numel() for parameter in network.parameters())


@pytest.fixture(scope="module")
def boxed(tmp_path_factory):
    """A YOLO set, whose validation pictures are its training pictures in another format."""
    root = tmp_path_factory.mktemp("boxed")
    (root / "data.yaml").write_text("names: [fist, palm]")
    for split, suffix in (("train", "png"), ("valid", "bmp")):
        for folder in ("images", "labels"):
            (root / split / folder).mkdir(parents=True)
        for index, (name, view) in enumerate(SHOWN):
            Image.fromarray(scene((name, view), size=SIZE)).save(root / split / "images" / f"{index}.{suffix}")
            x1, y1, x2, y2 = outline_box(true_landmarks(name, view)) / (SIZE * 2)
            line = f"{int(name == 'palm')} {(x1 + x2) / 2} {(y1 + y2) / 2} {x2 - x1} {y2 - y1}"
            (root / split / "labels" / f"{index}.txt").write_text(line)
    return root


def test_full_size_networks_are_as_published():
    with torch.device("meta"):
        assert parameters(yolov4(80)) == 64_363_101
        assert parameters(yolov3(80)) == 61_949_149
        network = yolov4(10)
        levels = network.body(standardise(torch.zeros(1, 416, 416, 3)))
        shapes = [tuple(head(level).shape[1:]) for head, level in zip(network.heads, levels, strict=True)]
        assert shapes == [(45, 52, 52), (45, 26, 26), (45, 13, 13)]
    ssd = Ssd(20).eval()
    assert parameters(ssd) == parameters(ssd300_vgg16(num_classes=21, weights_backbone=None)) == 26_285_486
    assert [level.shape[-1] for level in ssd.ssd.backbone(torch.zeros(1, 3, 300, 300))] == [38, 19, 10, 5, 3, 1]
    assert len(ssd.priors) == 8732


@pytest.mark.parametrize(("build", "side"), [(yolov4, 64), (yolov3, 64), (Ssd, 300)])
def test_a_full_size_network_takes_a_step_and_exports(build, side):
    torch.manual_seed(0)
    network = build(2).train()
    pictures = np.random.default_rng(0).integers(0, 256, (1 if build is Ssd else 2, side, side, 3), np.uint8)
    batch = torch.from_numpy(pictures), torch.tensor([[0, 1, 10, 12, 40, 50.0]])
    before = sum(network.losses(*batch).values())
    before.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
    torch.optim.SGD(network.parameters(), 1e-3).step()
    with torch.no_grad():
        assert sum(network.losses(*batch).values()) < before
    assert len(export(network, [pictures[:1]], ["boxes", "scores"])) > 3.9 * parameters(network)


def test_the_fast_mish_is_mish():
    values = torch.linspace(-30, 30, 601, requires_grad=True)
    ours, theirs = Mish()(values), torch.nn.functional.mish(values)
    assert torch.allclose(ours, theirs, atol=1e-5)
    assert torch.allclose(*(torch.autograd.grad(result.sum(), values)[0] for result in (ours, theirs)), atol=1e-5)


@pytest.mark.parametrize("size", [96, 160])
def test_a_small_ssd_keeps_its_boxes_in_step_with_its_strides(size):
    x1, y1, x2, y2 = Ssd(1, size, 0.1).priors[0].tolist()
    assert (x2 - x1, y2 - y1) == pytest.approx((21, 21))


def test_he_scales_give_small_boxes():
    priors = Ssd(1, width=0.1, scales=SCALES["he"]).priors
    sides = (priors[:, 2:] - priors[:, :2]).prod(1).sqrt() / 300
    assert (sides.min().item(), sides[-1].item()) == pytest.approx((0.05, 0.3), abs=1e-4)


@pytest.mark.parametrize("arch", ["yolov4", "yolov3", "ssd"])
def test_a_detector_overfits_and_finds_its_boxes_through_the_file(cli, boxed, tmp_path, arch):
    small = ["--size", 96, "--width", 0.125, "--depth", 0.1, "--steps", 300]
    assert cli("train", arch, boxed, "--out", "m.handcue", *small).status == 0
    recognizer = handcue.Recognizer(tmp_path / "m.handcue")
    for name, view in SHOWN:
        best = recognizer.recognize(scene((name, view), size=SIZE), "rgb").hands[0]
        assert best.gesture == name
        assert overlap(best.box, name, view) > 0.5
    assert ("skin" in load_model(tmp_path / "m.handcue").stages) == (arch == "yolov4")

    tracker, picture = recognizer.tracker(), scene(SHOWN[1], size=SIZE)
    frames = [0 * picture] * 2 + [picture] * 8
    events = [e for index, frame in enumerate(frames) for e in tracker.update(frame, index / 10, "rgb").events]
    assert [(event.phase, event.gesture) for event in events + tracker.finish()] == [("start", "fist"), ("end", "fist")]

    scores = json.loads(cli("evaluate", boxed, "--model", "m.handcue", "--json", "--report", "r.html").out)
    assert scores["mAP50"] > 0.9
    assert 'alt="precision against recall"' in (tmp_path / "r.html").read_text()
    if arch == "yolov4":
        with pytest.raises(handcue.MediaError, match="needs colour"):
            recognizer.recognize(picture[..., 0])


def test_mosaic_boxes_stay_on_their_objects():
    picture = np.zeros((64, 96, 3), np.uint8)
    picture[16:40, 24:48] = 255
    example = Example("a", ("a",), np.array([[0.25, 0.25, 0.5, 0.625]]), pixels=picture)
    batches = BoxedBatches([example], {"a": 0}, Example.picture, 96)
    pictures, targets = batches(np.random.default_rng(0))
    assert len(targets) > len(pictures)
    for index, _, x1, y1, x2, y2 in targets.round().astype(int):
        assert (pictures[index, y1:y2, x1:x2] > 128).mean() > 0.75
    anchors = np.array(batches.anchors())
    assert anchors.shape == (9, 2)
    assert np.median(anchors) == pytest.approx(24, rel=0.1)


def test_average_precision_has_known_answers():
    def pair(label, *found):
        hands = [Hand(1, box, name, score) for name, box, score in found]
        return Example("a", (label,), np.array([[0, 0, 0.5, 0.5]])), Result(hands, (200, 200))

    exact, loose, elsewhere = (0, 0, 100, 100), (0, 0, 100, 72), (100, 100, 200, 200)
    pairs = [pair("a", ("a", exact, 0.9)), pair("a", ("a", elsewhere, 0.8)), pair("b", ("b", loose, 0.3)), pair("c")]
    classes = score_boxes(pairs, ["a", "b", "c", "d"]).classes
    half = pytest.approx(51 / 101)
    assert classes["a"] == {"count": 2, "recall": 0.5, "precision": 0.5, "AP50": half, "AP50-95": half}
    assert classes["b"] == pytest.approx({"count": 1, "recall": 0, "precision": None, "AP50": 1, "AP50-95": 0.5})
    assert classes["c"]["AP50"] == 0
    assert "d" not in classes


def test_data_that_a_detector_cannot_learn_from_is_refused(cli, boxed, tmp_path):
    assert "multiple of 32" in cli("train", "yolov4", boxed, "--out", "m.handcue", "--size", 100).err
    for index in range(12):
        (tmp_path / "folders" / "ab"[index % 2]).mkdir(parents=True, exist_ok=True)
        Image.new("L", (40, 40), index).save(tmp_path / "folders" / "ab"[index % 2] / f"{index}.png")
    assert "learns from boxes" in cli("train", "ssd", "folders", "--out", "m.handcue").err
