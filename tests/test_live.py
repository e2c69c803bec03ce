import io
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest
from PIL import Image
from scenes import gestures, held, photo, save_clip

from handcue import MediaError
from handcue.media import live
from handcue.media.frame import Frame


@pytest.fixture
def camera(monkeypatch):
    """A stand-in for the device. Each number in the list is how many frames one opening gives."""
    openings, released = [], threading.Event()

    class Capture:
        def __init__(self, number):
            self.left = openings.pop(0) if openings else 0

        def read(self):
            time.sleep(0.02)
            self.left -= 1
            return self.left >= 0, photo()[..., ::-1]

        def release(self):
            released.set()

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    return openings, released


@pytest.fixture
def serve():
    """Serve pieces of a body on loopback, with a pause after each, and give the address."""
    servers = []

    def start(pieces, content_type="video/mp4", pause=0.0):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if pieces else 401)
                self.send_header("Content-Type", content_type)
                if len(pieces) == 1:
                    self.send_header("Content-Length", len(pieces[0]))
                self.end_headers()
                for piece in pieces:
                    self.wfile.write(piece)
                    time.sleep(pause)

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_slow_reader_gets_only_the_newest_frame():
    taken, made = threading.Event(), threading.Event()

    def source():
        for index in range(50):
            yield lambda index=index: Frame.of(photo())._replace(index=index)
            taken.wait()
        made.set()

    frames = live.newest(source(), "test")
    assert next(frames).index == 0
    taken.set()
    made.wait()
    assert {frame.index for frame in frames} == {49}


def test_a_source_that_hangs_is_reported(monkeypatch):
    monkeypatch.setattr(live, "PATIENCE_SECONDS", 0.1)
    over = threading.Event()

    def source():
        over.wait()
        yield

    with pytest.raises(MediaError, match="test: no frame for"):
        list(live.newest(source(), "test"))
    over.set()


def test_a_camera_is_read_as_bgr_and_released(recognizer, camera):
    camera[0].append(10_000)
    results = recognizer.stream(0)
    assert next(results).hands == recognizer.recognize(photo(), "rgb").hands
    results.close()
    assert camera[1].wait(5)


def test_a_camera_that_drops_is_reopened_then_reported(recognizer, camera):
    camera[0].extend([15, 0, 15])
    results = []
    with pytest.raises(MediaError, match="camera 0: stopped"):
        results.extend(recognizer.stream(0))
    assert results[-1].frame == 29
    assert results[-1].events[-1].phase == "end"


def test_a_missing_camera_is_one_line(cli):
    run = cli("recognize", "97")
    assert (run.status, run.out, run.err.count("\n")) == (1, "", 1)
    assert "camera 97: cannot be opened" in run.err


def test_a_file_behind_a_url_gives_every_frame(recognizer, serve, tmp_path):
    address = serve([save_clip(tmp_path / "a.mkv", held()).read_bytes()])
    assert [gestures(result) for result in recognizer.stream(f"http://{address}/a.mkv")] == [["peace"]] * 10


def test_a_network_camera_is_timed_by_the_clock(recognizer, serve):
    Image.fromarray(photo()).save(jpeg := io.BytesIO(), "JPEG")
    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (jpeg.tell(), jpeg.getvalue())
    address = serve([part] * 10, "multipart/x-mixed-replace;boundary=frame", pause=0.15)
    results = []
    with pytest.raises(MediaError, match="cut off"):
        results.extend(recognizer.stream(f"http://{address}/"))
    assert [event.phase for result in results for event in result.events] == ["start", "end"]
    # FFmpeg's own guess of 25 frames a second would give 0.36.
    assert results[-1].time > 0.6


def test_a_password_stays_out_of_messages(cli, serve):
    run = cli("recognize", f"http://me:hunter2@{serve([])}/")
    assert run.status == 1
    assert "http://me:***@127.0.0.1" in run.err
    assert "hunter2" not in run.err
