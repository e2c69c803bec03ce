import json
import runpy
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from scenes import clip, held, save_clip, save_photo

from handcue.datasets.render import View

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name))
        return capsys.readouterr().out

    return run


def test_opencv_loop(example, tmp_path):
    assert example("opencv_loop.py", save_clip(tmp_path / "a.mp4", held())) == "start peace\nend peace\n"


def test_slides(example, tmp_path, monkeypatch):
    taps = []
    keys = SimpleNamespace(right="right", left="left", media_play_pause="play")
    # A stand-in, so that the test presses no real keys.
    keyboard = SimpleNamespace(Controller=lambda: SimpleNamespace(tap=taps.append), Key=keys)
    monkeypatch.setitem(sys.modules, "pynput.keyboard", keyboard)
    start, end = View(100, 170, 120), View(300, 170, 120)
    moves = [
        (0, "palm", start),
        (0.3, "palm", start),
        (0.8, "palm", end),
        (1.2, "palm", end),
        (1.3, "ok", end),
        (2, "ok", end),
    ]
    example("slides.py", save_clip(tmp_path / "a.mp4", clip(moves, 10)))
    assert taps == ["right", "play"]


def test_mqtt(example, tmp_path):
    def broker(listener):
        """Accept one client, and give the topic and body of each packet that it publishes."""
        published = []
        with listener.accept()[0] as connection, connection.makefile("rb") as wire:
            while (kind := wire.read(1)) not in (b"", b"\xe0"):
                low = wire.read(1)[0]
                body = wire.read(low if low < 128 else low - 128 + 128 * wire.read(1)[0])
                if kind == b"\x10":
                    connection.sendall(b"\x20\x02\x00\x00")
                else:
                    published.append((body[2 : 2 + body[1]], json.loads(body[2 + body[1] :])["phase"]))
        return published

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(30)
        heard = pool.submit(broker, listener)
        example("mqtt.py", *listener.getsockname(), save_clip(tmp_path / "a.mp4", held()))
        assert heard.result(30) == [(b"handcue/events", "start"), (b"handcue/events", "end")]


def test_supervision(example, tmp_path, recognizer):
    path = save_photo(tmp_path / "a.png")
    x1, y1, x2, y2 = recognizer.recognize(path).hands[0].box
    assert example("to_supervision.py", path) == f"peace {(x2 - x1) * (y2 - y1)}\n"
