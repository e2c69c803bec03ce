import io
import json
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from PIL import Image
from scenes import held, photo, save_clip, save_photo
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from handcue.web import limits
from handcue.web.stream import Stream

TOKEN = "a-long-enough-token"


def jpeg(name="peace"):
    Image.fromarray(photo(name)).save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


def client(address):
    return httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=60)


def stream(address, query="", **options):
    return connect(f"ws://{address}/stream{query}", proxy=None, **options)


def reply(connection):
    return json.loads(connection.recv(30))


@pytest.mark.parametrize("events", [False, True])
@pytest.mark.parametrize("name", ["a.jpg", "a.mp4"])
def test_the_same_json_as_the_command_line(server, cli, name, events):
    path = save_photo(Path(name)) if name == "a.jpg" else save_clip(Path(name), held(seconds=7))
    answer = client(server()).post("/recognize", params={"events": events}, content=path.read_bytes())
    assert answer.headers["content-type"] == "application/x-ndjson"
    assert answer.text == cli("recognize", name, "--json", *["--events"] * events).out.replace(name, "upload") != ""


def test_health_and_openapi(server):
    http = client(server())
    assert http.get("/health").json()["status"] == "ok"
    assert (
        "application/octet-stream"
        in http.get("/openapi.json").json()["paths"]["/recognize"]["post"]["requestBody"]["content"]
    )


def test_a_client_cannot_name_a_file(server, tmp_path):
    http, path = client(server()), save_clip(tmp_path / "a.mp4", held())
    for body in (b"", str(path).encode(), f"ffconcat version 1.0\nfile {path}\n".encode()):
        answer = http.post("/recognize", content=body)
        assert (answer.status_code, "not a photo or video" in answer.json()["error"]) == (400, True)
    assert "no such model" in http.post("/recognize", params={"model": str(path)}, content=jpeg()).json()["error"]
    assert http.get("/recordings/thumbnail", params={"gesture": "..", "name": "a.mp4"}).status_code == 404


def test_uploads_have_limits(server, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 1000)
    http = client(server())
    assert http.post("/recognize", content=jpeg()).status_code == 413
    assert http.post("/recognize", content=iter([b"x" * 600] * 2)).status_code == 413
    assert "80 megapixels" in http.post("/recognize", content=b"P6 9000 9000 255 ").json()["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(server, headers):
    address = server()
    assert client(address).post("/recognize", content=jpeg(), headers=headers).status_code == 403
    with pytest.raises(InvalidStatus):
        stream(address, additional_headers=headers)
    assert (
        client(address).post("/recognize", content=jpeg(), headers={"Origin": f"http://{address}"}).status_code == 200
    )


def test_a_token_is_needed_when_set(server):
    address = server(token=TOKEN)
    http = client(address)
    assert [http.get(path).status_code for path in ("/health", "/", "/models", "/models?token=wrông")] == [
        200,
        401,
        401,
        401,
    ]
    with pytest.raises(InvalidStatus):
        stream(address)
    assert http.get("/models", headers={"Authorization": f"Bearer {TOKEN}", "Host": "my-server"}).status_code == 200
    assert str(http.get(f"/?token={TOKEN}", follow_redirects=True).url) == f"http://{address}/"
    assert http.get("/models").status_code == 200


def test_the_command_refuses_an_open_address_and_a_taken_port(cli):
    assert "needs a token" in cli("serve", "--host", "0.0.0.0").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("live", "--port", taken.getsockname()[1])
    assert (run.status, run.out, "already in use" in run.err) == (2, "", True)


def test_each_stream_has_its_own_tracker(server):
    address, events = server(), {"peace": [], "fist": []}
    with stream(address) as first, stream(address) as second:
        for index in range(6):
            for connection, name in zip((first, second), events, strict=True):
                connection.send(json.dumps({"time": index / 10}))
                connection.send(jpeg(name))
                result = reply(connection)
                assert (result["frame"], result["time"], result["hands"][0]["id"]) == (index, index / 10, 1)
                events[name] += [(event["gesture"], event["phase"]) for event in result["events"]]
        first.send('{"finish": true}')
        assert [(event["gesture"], event["end"]) for event in reply(first)["events"]] == [("peace", 0.5)]
    assert events == {"peace": [("peace", "start")], "fist": [("fist", "start")]}


def test_a_bad_frame_is_told_and_the_stream_goes_on(server):
    with stream(server()) as connection:
        for content, cause in ((b"junk", "not a photo"), (b"P6 5000 5000 255 ", "8.3 megapixels")):
            connection.send(content)
            assert cause in reply(connection)["error"]
        connection.send(jpeg())
        assert reply(connection)["hands"][0]["gesture"] == "peace"
        connection.send('{"time": -5}')
        with pytest.raises(ConnectionClosed, match="do not go back"):
            reply(connection)


def test_stale_frames_are_dropped_and_a_stuck_stream_stalls_no_other(server, monkeypatch):
    stuck, go, recognise = threading.Event(), threading.Event(), Stream._recognise

    def slow_at_first(self, arrival):
        if not stuck.is_set():
            stuck.set()
            go.wait(30)
        return recognise(self, arrival)

    monkeypatch.setattr(Stream, "_recognise", slow_at_first)
    address = server()
    with stream(address) as hasty, stream(address) as other:
        hasty.send(jpeg())
        stuck.wait(30)
        for _ in range(20):
            hasty.send(jpeg())
        hasty.ping().wait(30)
        other.send(jpeg("fist"))
        assert reply(other)["hands"][0]["gesture"] == "fist"
        go.set()
        assert [reply(hasty)["frame"], reply(hasty)["frame"]] == [0, 20]


def test_streams_have_a_limit_and_a_silent_one_loses_its_place(server, monkeypatch):
    monkeypatch.setattr(limits, "STREAMS", 1)
    monkeypatch.setattr(limits, "SILENT_SECONDS", 1.5)
    address = server()
    with ExitStack() as stack:
        silent = stack.enter_context(stream(address))
        silent.send(jpeg())
        reply(silent)
        with pytest.raises(ConnectionClosed, match="busy"):
            reply(stack.enter_context(stream(address)))
        with pytest.raises(ConnectionClosed, match="silent"):
            reply(silent)
        (later := stack.enter_context(stream(address))).send(jpeg())
        assert reply(later)["frame"] == 0


@pytest.mark.parametrize(
    "gesture", ["..", "../out", "/tmp/out", "a\\b", "C:x", ".hidden", " ", "a\0", "x" * 61, "train"]
)
def test_a_name_cannot_leave_the_recordings_folder(server, tmp_path, gesture):
    assert client(server()).post("/recordings", params={"gesture": gesture}, content=jpeg()).status_code == 400
    assert list(tmp_path.iterdir()) == []


def test_recordings_are_class_folders_and_dropping_loses_nothing(server, tmp_path):
    http = client(server())
    assert http.post("/recordings", params={"gesture": "a"}, content=b"junk").status_code == 400
    entry = http.post("/recordings", params={"gesture": "挥手 <b>"}, content=jpeg()).json()
    assert (tmp_path / "recordings" / "挥手 <b>" / entry["name"]).read_bytes() == jpeg()
    assert http.delete("/recordings", params=entry).status_code == 204
    assert http.get("/recordings").json() == []
    assert [path.read_bytes() for path in tmp_path.rglob("*.jpg")] == [jpeg()]
