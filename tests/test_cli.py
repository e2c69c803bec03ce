import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenes import SIZE, held, photo, room, save_clip, save_photo

from handcue.media import open_source


def entries(run):
    return [json.loads(line) for line in run.lines]


def test_json_lines_have_the_fixed_shape(cli):
    save_photo(Path("a.jpg"))
    run = cli("recognize", "a.jpg", "--json")
    (entry,) = entries(run)
    (hand,) = entry.pop("hands")
    assert (run.status, run.err, entry) == (0, "", {"source": "a.jpg", "frame": 0, "time": 0.0})
    assert list(hand) == ["id", "box", "gesture", "score", "landmarks", "handedness", "fingers"]
    assert (hand["id"], hand["gesture"], hand["handedness"], hand["fingers"]) == (
        1,
        "peace",
        "right",
        ["index", "middle"],
    )
    assert np.shape(hand["landmarks"]) == (21, 3)


def test_events_have_the_fixed_shape(cli):
    save_clip(Path("a.mp4"), held())
    start, end = entries(cli("recognize", "a.mp4", "--json", "--events"))
    assert min(start.pop("score"), end.pop("score")) > 0.5
    expected = {"source": "a.mp4", "kind": "posture", "gesture": "peace", "hands": [1], "start": 0.0}
    assert (start, end) == ({**expected, "phase": "start", "end": None}, {**expected, "phase": "end", "end": 0.9})


def test_folders_and_globs_keep_order_and_spelling(cli):
    for name in ("in/b.png", "in/a/z.JPG", "in/__MACOSX/b.png", "in/._b.png", "[x].png", "x.png", "7.png"):
        save_photo(Path(name))
    Path("in/notes.txt").write_text("not media")
    Path("in/loop").symlink_to(Path("in").resolve())
    Path("7.png").rename("7")
    run = cli("recognize", "[x].png", "./in/", "in/**/z.*G", "7", "--json")
    sources = [entry["source"] for entry in entries(run)]
    assert sources[:4] == ["[x].png", "./in/a/z.JPG", "./in/b.png", "in/a/z.JPG"]
    assert (run.status, sources[-1]) == (0, "7")


@pytest.mark.parametrize("workers", [1, 2])
def test_unreadable_inputs_get_a_line_each_and_the_rest_is_done(cli, workers):
    save_photo(Path("a.jpg"))
    save_clip(Path("b.mp4"), held(seconds=0.2))
    Path("text.jpg").write_text("hello " * 500)
    Path("empty.mp4").touch()
    Path("folder").mkdir()
    bad = ["folder", "*.none", "text.jpg", "gone.png", "empty.mp4"]
    run = cli("recognize", "a.jpg", *bad, "b.mp4", "--json", "--workers", workers)
    assert run.status == 1
    assert [entry["source"] for entry in entries(run)] == ["a.jpg", "b.mp4", "b.mp4"]
    assert [line.split(": ")[1] for line in run.err.splitlines()] == bad


@pytest.mark.parametrize(
    "options",
    [
        "--nope",
        "--threshold 7",
        "--max-hands 0",
        "--gestures fist,wiggle",
        "--model gone",
        "--save out.xlsx",
        "a.jpg --save out.jpg",
        "--save a.jpg",
        "--save .",
    ],
)
def test_wrong_usage_is_status_two_and_touches_nothing(cli, options):
    before = save_photo(Path("a.jpg")).read_bytes()
    run = cli("recognize", "a.jpg", *options.split())
    assert (run.status, run.out) == (2, "")
    assert run.err
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_the_table_shows_a_video_only_where_it_changes(cli):
    save_clip(Path("a.mp4"), [*held(), (1.0, room(*SIZE))])
    save_photo(Path("\x1b[2J.png"), "fist")
    run = cli("recognize", "a.mp4", "\x1b[2J.png")
    assert [line.split()[:3] for line in run.lines] == [
        ["time", "hand", "gesture"],
        ["0.00", "1", "peace"],
        ["1.00", "(no", "hands)"],
        ["0.00", "1", "fist"],
    ]
    assert "\x1b" not in run.out


def test_saved_tables(cli):
    save_photo(Path("=1+1,é.png"))
    Image.fromarray(room(*SIZE)).save("empty.png")
    printed = cli("recognize", "=1+1,é.png", "empty.png", "--json", "--save", "out/a.jsonl").out
    assert Path("out/a.jsonl").read_text() == printed
    cli("recognize", "=1+1,é.png", "empty.png", "--save", "a.csv")
    rows = list(csv.DictReader(Path("a.csv").read_text("utf-8").splitlines()))
    assert [(row["source"], row["gesture"]) for row in rows] == [("'=1+1,é.png", "peace"), ("empty.png", "")]
    assert [int(rows[0][c]) for c in ("x1", "y1", "x2", "y2")] == json.loads(printed.splitlines()[0])["hands"][0]["box"]


def test_a_run_that_reads_nothing_keeps_the_old_table(cli):
    Path("a.csv").write_text("old")
    assert cli("recognize", "gone.jpg", "--save", "a.csv").status == 1
    assert Path("a.csv").read_text() == "old"


def test_annotated_copies_keep_their_layout_and_never_collide(cli):
    for name in ("in/a/x.png", "in/b/x.png", "in/b/x.ppm", "in/b/x.ppm.jpg"):
        save_photo(Path(name))
    save_clip(Path("in/v.mp4"), held())
    assert cli("recognize", "in", "--save", "out").status == 0
    written = sorted(path.as_posix() for path in Path("out").rglob("*.*"))
    assert written == ["out/a/x.png", "out/b/x.png", "out/b/x.ppm-2.jpg", "out/b/x.ppm.jpg", "out/v.mp4"]
    changed = (np.asarray(Image.open("out/a/x.png")) != photo()).any(axis=2)
    assert changed[:, :260].sum() > 500
    assert not changed[:, 300:].any()
    assert [frame.time for frame in open_source("out/v.mp4").frames] == pytest.approx(np.arange(10) / 10)


@pytest.mark.parametrize(
    ("source", "target"),
    [("a.png", "file/a.png"), ("a.png", "file/a.csv"), ("a.mp4", "file/a.mp4"), ("a.png", "b.mp4")],
)
def test_an_output_that_cannot_be_written_is_one_line(cli, source, target):
    save_photo(Path("a.png"))
    save_clip(Path("a.mp4"), held())
    Path("file").touch()
    run = cli("recognize", source, "--save", target)
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert target in run.err


def test_demo(cli):
    run = cli("demo")
    assert (run.status, run.err) == (0, "")
    assert [line.split()[4] for line in run.lines if " posture  end " in line] == [
        "palm",
        "fist",
        "peace",
        "ok",
        "like",
    ]
    assert len(list(open_source("handcue-demo.mp4").frames)) == 238


def test_models_lists_the_default(cli):
    default = next(entry for entry in entries(cli("models", "--json")) if entry["name"] == "default")
    assert {"like", "dislike", "mute", "two_up_inverted"} < set(default["gestures"])
    assert "HaGRID" in default["licence"]
    assert "peace_inverted" in cli("models").out


def test_a_closed_pipe_ends_quietly(tmp_path):
    save_clip(tmp_path / "a.mp4", held(seconds=30))
    command = [sys.executable, "-m", "handcue", "recognize", tmp_path / "a.mp4", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b'{"source"')
        process.stdout.close()
        assert process.stderr.read() == b""
