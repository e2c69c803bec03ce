import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from pyarrow import parquet
from scenes import class_folders, held, photo, save_clip, save_photo

from handcue.batch.table import Table


@pytest.fixture
def files(cli):
    for index in range(3):
        save_clip(Path(f"in/{index}.mp4"), held(("peace", "fist", "ok")[index], seconds=0.6))
        save_photo(Path(f"in/{index}.png"))
    Path("in/1-broken.jpg").write_text("broken")


def test_workers_give_the_same_results_in_the_same_order(cli, files):
    alone, shared = (cli("recognize", "in", "--json", "--workers", workers) for workers in (1, 2))
    assert (shared.status, shared.out, shared.err) == (1, alone.out, alone.err)
    assert len(alone.lines) == 21


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet"])
@pytest.mark.parametrize("written", [1, 9, 21])
def test_a_stopped_run_resumes_without_losing_or_repeating(cli, files, monkeypatch, name, written):
    cli("recognize", "in", "--save", f"whole-{name}")
    Path(name).write_text("old")
    add, count = Table.add, iter(range(1, 99))
    with monkeypatch.context() as patch:
        patch.setattr(Table, "add", lambda *arguments: add(*arguments) or (next(count) == written and sys.exit(9)))
        assert cli("recognize", "in", "--save", name).status == 9
    assert Path(name).read_text() == "old"
    assert "other options" in cli("recognize", "in", "--save", name, "--resume", "--max-hands", 1).err
    resumed = cli("recognize", "in", "--save", name, "--resume", "--json")
    assert Path(name).read_bytes() == Path(f"whole-{name}").read_bytes()
    assert (resumed.status, len(resumed.lines)) == (1, {1: 21, 9: 14, 21: 1}[written])
    assert not Path(f"{name}.checkpoint").exists()


def test_a_run_that_is_really_killed_resumes_and_notices_a_changed_file(cli):
    for index in range(12):
        save_clip(Path(f"in/{index:02}.mp4"), held(seconds=3))
    command = ["recognize", "in", "--json", "--save", "a.jsonl", "--workers", "2"]
    with subprocess.Popen([sys.executable, "-m", "handcue", *command], stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if b"in/03.mp4" in line)
        process.kill()
        # The pipe ends only when the workers have gone too.
        process.stdout.read()
    save_clip(Path("in/02.mp4"), held("fist"))
    assert json.loads(cli(*command, "--resume").lines[0])["source"] == "in/02.mp4"
    assert Path("a.jsonl").read_text() == cli("recognize", "in", "--json").out


@pytest.mark.parametrize("events", [[], ["--events"]])
def test_parquet_holds_the_json_lines(cli, files, events):
    run = cli("recognize", "in", "--json", *events, "--save", "a.parquet")
    assert parquet.read_table("a.parquet").to_pylist() == [json.loads(line) for line in run.lines]


ON_A_CLUSTER = """
import subprocess, sys, ray
from handcue.batch.cluster import recognize_dataset
cluster = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=2**28)
files = ray.data.from_items([{"path": "in/0.mp4"}, {"path": "in/1-broken.jpg"}])
recognize_dataset(files, events=True).write_parquet("stage")
command = ["recognize", "in", "--json", "--save", "ray.jsonl", "--ray", cluster.address_info["gcs_address"]]
with open("out", "w") as out, open("err", "w") as err:
    subprocess.run([sys.executable, "-m", "handcue", *command], stdout=out, stderr=err)
"""


def test_a_ray_cluster_gives_the_same_results(cli, files):
    # A new Ray head asks cloud metadata services where it is. A proxy that refuses keeps that on this machine.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy, direct = f"http://127.0.0.1:{closed.getsockname()[1]}", "127.0.0.1,localhost"
        proxies = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": direct}
        settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", **proxies}
        environment = os.environ | settings | {name.upper(): value for name, value in proxies.items()}
        subprocess.run(
            [sys.executable, "-c", ON_A_CLUSTER], env=environment, check=True, timeout=300, capture_output=True
        )
    alone = cli("recognize", "in", "--json")
    assert [Path(name).read_text() for name in ("ray.jsonl", "out", "err")] == [alone.out, alone.out, alone.err]
    rows = sorted(parquet.read_table("stage").to_pylist(), key=lambda row: row["source"])
    assert [(row["gesture"], row["phase"]) for row in rows] == [("peace", "start"), ("peace", "end"), (None, None)]
    assert "1-broken.jpg: not a photo" in rows[2]["error"]


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    return subprocess.run([*command, *arguments], check=True, timeout=300, capture_output=True, text=True).stdout


def test_two_processes_draw_other_batches_and_keep_the_same_weights(cli):
    Path("both.py").write_text(f"""
import json, os, sys
sys.path.append({str(Path(__file__).parent)!r})
from test_training import Line, Plan, points, train, weights
network, drawn = Line(), []
train(network, lambda rng: drawn.append(points(rng)) or drawn[-1], Plan(minutes=0.005))
with open(os.environ["RANK"], "w") as file:
    json.dump([len(drawn), drawn[0][0].sum().item(), weights(network)], file)
""")
    torchrun("both.py")
    first, second = (json.loads(Path(rank).read_text()) for rank in "01")
    assert [mine == theirs for mine, theirs in zip(first, second, strict=True)] == [True, False, True]


def test_the_train_command_under_torchrun(cli):
    class_folders(Path("set"), {"open": "palm", "closed": "fist"}, 12, size=(60, 60))
    printed = torchrun("-m", "handcue", "train", "lenet", "set", "--out", "m", "--steps", "40", "--size", "32")
    assert (printed.count("Wrote m"), "test split\nAccuracy: 100.0%" in printed) == (1, True)


def test_an_export_runs_from_its_description_alone(cli, recognizer):
    assert cli("export", "--out", "plain").status == 0
    stage = json.loads(Path("plain/model.json").read_text())["stages"]["posture"]
    x1, y1, x2, y2 = recognizer.recognize(photo(), "rgb").hands[0].box
    steps = np.linspace(-0.5, 0.5, stage["size"]) * stage["margin"] * max(x2 - x1, y2 - y1)
    crop = photo()[np.ix_(((y1 + y2) / 2 + steps).astype(int), ((x1 + x2) / 2 + steps).astype(int))]
    level = stage["preprocessing"]["level"]
    crop = (crop - crop.mean(axis=(0, 1))) * level["spread"] / (crop.std(axis=(0, 1)) + level["floor"]) + level["mean"]
    session = onnxruntime.InferenceSession(Path("plain", stage["graph"]))
    (shapes,) = session.run(["shapes"], {"pictures": crop.clip(0, 255).round().astype(np.uint8)[None]})
    assert stage["shapes"][shapes.argmax()] == "peace"
    assert "in use" in cli("export", "--out", ".").err
