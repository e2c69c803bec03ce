import json
import zipfile

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from scenes import save_clip

import handcue
from handcue import DatasetError
from handcue.datasets.clips import ClipReader
from handcue.datasets.readers.clips import read_clips
from handcue.media.frame import Frame
from handcue.motion.film import Camera, Sampling
from handcue.motion.flow import along_trajectories
from handcue.reproduce.he.hmm import CoupledHmm
from handcue.training.nets.two_stream import Design, Eca, TwoStreamNet, eca_kernel

WAYS = {"sideways": (1, 0), "downwards": (0, 1)}


def texture(seed, side):
    return cv2.resize(np.random.default_rng(seed).integers(0, 256, (side // 4, side // 4, 3), np.uint8), (side, side))


def performance(way, seed, rate=10, rest=0.3):
    """A patch rests, goes out and back in a second, and rests."""
    start = np.random.default_rng(seed).integers(8, 20, 2)
    for time in np.arange(0, 1 + 2 * rest, 1 / rate):
        picture = np.full((96, 96, 3), 90, np.uint8)
        x, y = (start + 40 * np.sin(np.pi * np.clip(time - rest, 0, 1)) * np.array(WAYS[way])).astype(int)
        picture[y : y + 32, x : x + 32] = texture(seed, 32)
        yield time, picture


def test_stacking_follows_each_point():
    first = np.full((8, 8, 2), (2, 1), np.float32)
    second = np.dstack([np.tile(np.arange(8), (8, 1)), np.zeros((8, 8))]).astype(np.float32)
    steps = along_trajectories([first, second, second])
    assert [step[0, 1].tolist() for step in steps] == [[2, 1], [3, 0], [6, 0]]


@pytest.mark.parametrize("rate", [8, 16, 32])
@pytest.mark.parametrize("bidirectional", [False, True])
def test_a_known_shift_gives_its_speed_at_any_frame_rate(rate, bidirectional):
    sampling, scene = Sampling(64, 8, 3, 4, bidirectional, 0), texture(0, 256)
    camera = Camera(sampling)
    frames = ((i / rate, scene[:128, 128 - 32 * i // rate :][:, :128].copy()) for i in range(3 * rate))
    film = np.concatenate([s for time, pixels in frames if (s := camera.shoot(time, {}, Frame.of(pixels))) is not None])
    greys, flows, _ = sampling.inputs(film)
    assert (len(film), greys.shape, flows.shape) == (24, (3, 64, 64), (3, 8, 64, 64))
    # A quarter of a side each second is one.
    wanted = [-1, 0, -1, 0, 1, 0, 1, 0] if bidirectional else [1, 0] * 4
    assert np.median(flows[1], axis=(1, 2)) == pytest.approx(wanted, abs=0.08)


def test_eca():
    assert [eca_kernel(channels) for channels in (2, 5, 32, 100, 512, 2048)] == [1, 3, 3, 5, 5, 7]
    eca = Eca(5)
    eca.mix.weight.data = torch.tensor([[[1.0, 2, 0]]])
    weights = eca(torch.arange(5.0).reshape(1, 5, 1, 1).expand(1, 5, 4, 4))
    assert weights[0].logit().tolist() == pytest.approx([0, 2, 5, 8, 11], abs=0.01)


@pytest.mark.parametrize("fusion", ["3d", "max", "sum"])
def test_the_papers_shapes(fusion):
    with torch.device("meta"):
        network = TwoStreamNet(20, Sampling(224, 20, 5, 10, False, 18), Design(fusion=fusion))
        greys, flows = torch.zeros(2, 5, 224, 224), torch.zeros(2, 5, 20, 224, 224)
        assert network.fused(greys, flows)[0].shape == (2, 512, 2, 7, 7)
        assert network(greys, flows, torch.zeros(2, 5, 36)).shape == (2, 20)
    assert [eca.mix.kernel_size for eca in network.attention] == [(3,), (5,)]
    assert sum(isinstance(layer, torch.nn.Conv2d) for layer in network.modules()) == 2 * 13


def test_only_the_key_frames_hands_count():
    network = TwoStreamNet(3, Sampling(32, 8, 5, 1, False, 1), Design(0.1)).eval()
    greys, flows = (
        torch.tensor([9, 9, 9, 200, 9]).reshape(1, 5, 1, 1).expand(1, 5, 32, 32),
        torch.zeros(1, 5, 2, 32, 32),
    )
    plain = network(greys, flows, torch.zeros(1, 5, 2))
    changed = [
        not torch.equal(network(greys, flows, hot[None, :, None].expand(1, 5, 2)), plain) for hot in torch.eye(5)
    ]
    assert changed == [False, False, False, True, False]


def test_a_trained_model_gives_one_event_for_each_gesture(cli, tmp_path):
    for way in WAYS:
        for seed in range(10):
            save_clip(
                tmp_path / "clips" / ("train" if seed < 8 else "val") / way / f"{seed}.mp4", performance(way, seed)
            )
    assert cli("train", "two-stream", "clips", "--out", "m.handcue", "--steps", 120, "--size", 32).status == 0
    scores = json.loads(cli("evaluate", "clips", "--model", "m.handcue", "--json").out)
    assert (scores["count"], scores["accuracy"]) == (4, 1)
    assert cli("export", "--model", "m.handcue", "--out", "plain").status == 0

    recognizer, shown = handcue.Recognizer(tmp_path / "m.handcue"), ["downwards", "sideways", "sideways"]
    for rate in (10, 30):
        tracker, pictures = recognizer.tracker(), [p for way in shown for _, p in performance(way, 20, rate, rest=2)]
        results = [tracker.update(picture, index / rate, "rgb") for index, picture in enumerate(pictures)]
        motions = [(e.gesture, result.time) for result in results for e in result.events if e.kind == "motion"]
        assert [name for name, _ in motions] == shown
        assert all(-0.1 < (time - 3 - 5 * index) < 0.41 for index, (_, time) in enumerate(motions))


def test_clips_and_photos_are_not_mixed_up(cli, tmp_path):
    for seed in range(12):
        save_clip(tmp_path / "clips" / "ab"[seed % 2] / f"{seed}.mp4", performance("sideways", seed, rate=2))
    assert "does not learn from clips" in cli("train", "lenet", "clips", "--out", "m.handcue").err


def test_folders_of_frames_are_read_in_the_order_of_their_numbers(tmp_path):
    (folder := tmp_path / "train" / "wave" / "take 1").mkdir(parents=True)
    for number in (10, 9, 100):
        Image.new("L", (8, 8), number).save(folder / f"f{number}.png")
    (example,) = read_clips(tmp_path)
    assert (example.labels, example.split) == (("wave",), "train")
    assert [frame.pixels[0, 0, 0] for frame in ClipReader().frames(example)] == [9, 10, 100]


def chalearn_sample(folder, name, count, member, labels):
    """Each frame's brightness tells its number."""
    frames = ((index / 20, np.full((16, 16, 3), 20 + 10 * (index % 20), np.uint8)) for index in range(count))
    video = save_clip(folder / "video.mp4", frames, 20)
    with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
        archive.write(video, f"{name}_color.mp4")
        archive.writestr(f"{name}_{member}", labels)
    video.unlink()


def numbers(reader, example):
    return [round((frame.pixels.mean() - 20) / 10) for frame in reader.frames(example)]


def test_chalearn_2014(tmp_path):
    chalearn_sample(tmp_path, "Sample0001", 20, "labels.csv", "\ufeff11,2,4\r\n\r\n20,9,10\r\n1,3,3\r\n2,30,40\r\n")
    *examples, beyond = read_clips(tmp_path)
    reader = ClipReader()
    assert [(e.labels[0], numbers(reader, e)) for e in examples] == [
        ("ok", [1, 2, 3]),
        ("sonostufo", [8, 9]),
        ("vattene", [2]),
    ]
    with pytest.raises(handcue.MediaError, match="ends before frame 30"):
        numbers(reader, beyond)
    chalearn_sample(tmp_path, "Sample0002", 1, "labels.csv", "21,2,4")
    with pytest.raises(DatasetError, match=r"Sample0002\.zip: there is no gesture 21"):
        read_clips(tmp_path)


def test_chalearn_2013_with_a_real_label_file(real_data, tmp_path):
    labels = (real_data("chalearn-labels") / "chalearn-labels" / "Sample00279_data.mat").read_bytes()
    chalearn_sample(tmp_path, "Sample00279", 1146, "data.mat", labels)
    examples, reader = read_clips(tmp_path), ClipReader()
    assert (len(examples), examples[0].labels, examples[0].clip) == (19, ("daccordo",), range(0, 59))
    for example in examples:
        assert numbers(reader, example) == [index % 20 for index in example.clip]


def test_the_coupled_hmm_tells_which_chain_leads():
    rng = np.random.default_rng(0)

    def sequence(first_rises, second_rises):
        return [
            5.0 * (np.arange(12) >= at)[:, None] + rng.normal(0, 0.3, (12, 1)) for at in (first_rises, second_rises)
        ]

    models = [CoupledHmm([sequence(*rises) for _ in range(6)]) for rises in ((4, 8), (8, 4))]
    for wanted, rises in enumerate(((3, 7), (9, 5))):
        assert np.argmax([model.align(sequence(*rises))[0] for model in models]) == wanted
