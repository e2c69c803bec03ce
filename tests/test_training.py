import time

import numpy as np
import pytest
import torch
from scenes import CENTRE, SIZE, room, scene, true_landmarks
from torch import nn

from handcue import ModelError, UsageError
from handcue.boxes import iou
from handcue.datasets.render import View
from handcue.locate.detector import Detector, detector_input
from handcue.pixels import Window, level, warp
from handcue.posture.second_look import SecondLook
from handcue.runtime import Network, Runtime
from handcue.skeleton import moved, outline_box
from handcue.training import loop
from handcue.training.export import check_parity, export
from handcue.training.int8 import quantize
from handcue.training.loop import Plan, Trainable, train
from handcue.training.nets.parts import TopDown, conv, light_block
from handcue.training.nets.second_look import SecondLookNet
from handcue.training.nets.yolo import Grid, Yolo, narrow_yolo
from handcue.training.optimizers import Muon, adamw, muon


class Line(Trainable):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layers = nn.Sequential(nn.Conv2d(2, 8, 1, bias=False), nn.Dropout(0.1), nn.Conv2d(8, 1, 1))

    def forward(self, points):
        return self.layers(points)

    def losses(self, points):
        return {"loss": (self(points).float() - 2 * points[:, :1]).square().mean()}


def points(rng):
    return [rng.normal(size=(16, 2, 1, 1)).astype(np.float32)]


def weights(network):
    return torch.cat([parameter.flatten() for parameter in network.parameters()]).tolist()


def test_muon_steps_as_torchs_does():
    torch.manual_seed(0)
    shapes = [(8, 40), (12, 12), (40, 8), (8, 16)]
    ours, theirs = ([nn.Parameter(torch.zeros(shape + ends)) for shape in shapes] for ends in ((1, 1), ()))
    optimizers = Muon(ours), torch.optim.Muon(theirs, 1e-3, 0.03, 0.9, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        for scale, (kernel, matrix) in enumerate(zip(ours, theirs, strict=True)):
            matrix.grad = torch.randn(matrix.shape) * 10**scale
            kernel.grad = matrix.grad[..., None, None].clone()
        for optimizer in optimizers:
            optimizer.step()
    for kernel, matrix in zip(ours, theirs, strict=True):
        assert (kernel.flatten(1) - matrix).norm() < 0.05 * matrix.norm()


@pytest.mark.parametrize("optimizers", [adamw, muon])
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch, optimizers):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
    plan, whole, resumed, drawn = Plan(steps=60, rate=0.05, optimizers=optimizers), Line(), Line(), []

    def dying(rng):
        drawn.append(1)
        if len(drawn) == 20:
            raise KeyboardInterrupt
        return points(rng)

    history = train(whole, points, plan)
    with pytest.raises(KeyboardInterrupt):
        train(Line(), dying, plan, tmp_path / "run.pt")
    train(resumed, dying, plan, tmp_path / "run.pt")
    assert len(drawn) == 61
    assert weights(resumed) == weights(whole)
    assert history[-1]["loss"] < history[0]["loss"] / 2


def test_another_seed_gives_other_weights():
    first, second = Line(), Line()
    train(first, points, Plan(steps=5, seed=1))
    train(second, points, Plan(steps=5, seed=2))
    assert weights(first) != weights(second)


def test_a_time_budget_ends_the_run(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def slow(rng):
        clock[0] += 10
        return points(rng)

    assert train(Line(), slow, Plan(minutes=2))[-1]["step"] == 12


@pytest.mark.parametrize("budget", [{}, {"steps": 0}, {"minutes": -1}, {"minutes": float("nan")}])
def test_a_budget_is_needed(budget):
    with pytest.raises(UsageError, match="budget"):
        Plan(**budget)


def test_the_export_check_notices_other_weights():
    network, samples = Line(), [points(np.random.default_rng(0))[0]]
    graph = export(network, samples, ["y"])
    network.layers[2].bias.data += 0.1
    with pytest.raises(ModelError, match="does not give the answers"):
        check_parity(network, graph, samples)


def test_the_detector_learns_boxes_and_finds_them_through_onnx():
    views = [View(40, 50, 50), View(90, 70, 90)]
    pictures = [scene(("palm", view), size=(128, 96)) for view in views]
    boxes = np.array([outline_box(true_landmarks("palm", view)) for view in views])
    inputs = np.stack([detector_input(picture, 128) for picture in pictures])
    targets = np.column_stack([[0, 1], [0, 0], boxes]).astype(np.float32)
    torch.manual_seed(0)
    network = narrow_yolo(pretrained=False)
    train(network, lambda rng: (inputs, targets), Plan(steps=120, rate=6e-3))
    graph = export(network, [inputs[:1], inputs[:1, :64, :96].copy()], ["boxes", "scores"])
    detect = Detector(Network(graph, Runtime()), 128, threshold=0.05, overlap=0.4)
    for picture, box in zip(pictures, boxes, strict=True):
        doubled = picture.repeat(2, axis=0).repeat(2, axis=1)
        assert iou(detect(doubled, 1)[0].box[None], 2 * box[None]).item() > 0.7


def test_the_same_parts_give_yolov4s_grids_and_channels():
    class Strided(nn.ModuleList):
        def forward(self, pixels):
            return [layer(pixels) for layer in self]

    body = nn.Sequential(
        Strided(conv(3, 4, 1, stride) for stride in (8, 16, 32)), TopDown([4] * 3, [4] * 3, light_block)
    )
    grids = [Grid(s, ((s, s), (2 * s, 3 * s), (5 * s, 4 * s)), reach) for s, reach in ((8, 1.2), (16, 1.1), (32, 1.05))]
    network, pictures = Yolo(body, [4] * 3, grids, classes=10), torch.zeros(1, 416, 416, 3, dtype=torch.uint8)
    boxes, scores = network(pictures)
    assert [head.out_channels for head in network.heads] == [45] * 3
    assert scores.shape == (1, 3 * (52**2 + 26**2 + 13**2), 10)
    assert boxes[0, 52**2 + 1].tolist() == pytest.approx([4, -8, 20, 16], abs=0.5)
    assert all(term > 0 for term in network.losses(pictures, torch.tensor([[0, 7, 50, 60, 150, 200.0]])).values())
    assert network.losses(pictures, torch.zeros(0, 6))["box"] == 0


def test_the_second_look_learns_and_holds_in_int8():
    window, names = Window(200, 150, 210), ["palm", "fist"]
    pictures = [*(scene((name, CENTRE)) for name in names), room(*SIZE)]
    crops = np.stack([level(warp(picture, window.matrix(), 64)) for picture in pictures])
    inverse = np.linalg.inv(np.vstack([window.matrix(), [0, 0, 1]]))[:2]
    landmarks = np.float32([moved(true_landmarks(name, CENTRE), inverse) for name in [*names, "palm"]])
    batch = [part.repeat(4, axis=0) for part in (crops, np.eye(3, dtype=bool), landmarks, np.float32([1, 0, np.nan]))]
    torch.manual_seed(0)
    network = SecondLookNet(3, 64, pretrained=False)
    train(network, lambda rng: batch, Plan(steps=100, rate=3e-3))
    graph = export(network, [crops[:1]], ["shapes", "landmarks", "right", "embedding"])
    small = quantize(graph, crops[:, None])
    look = SecondLook(Network(small, Runtime()), 64, 1.3, [*names, "nothing"], [])
    readings = [look.read(picture, window) for picture in pictures]
    assert len(small) < len(graph) / 2
    assert [reading.shapes.argmax() for reading in readings] == [0, 1, 2]
    assert readings[0].right > 0.5 > readings[1].right
    assert np.abs(readings[0].landmarks - true_landmarks("palm", CENTRE))[:, :2].mean() < 8
