"""The routes."""

import asyncio
import json
import os
import tempfile
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

from fastapi import FastAPI, Request, WebSocket
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse, Response, StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import handcue
from handcue.errors import HandcueError, MediaError, UsageError
from handcue.media.sources import open_file
from handcue.media.transcript import Phrases
from handcue.recognizer import DEFAULT_MODEL, Recognizer
from handcue.teaching import teach
from handcue.web import limits
from handcue.web.guard import TOKEN_COOKIE, Guard
from handcue.web.recordings import Recordings
from handcue.web.shelf import TAUGHT, Shelf
from handcue.web.stream import Stream

_PAGE = Path(__file__).parent / "page"
_FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


def create_app(
    model: str = DEFAULT_MODEL,
    folder: Path = Path("handcue-recordings"),
    token: str | None = None,
    phrases: Phrases = None,
) -> FastAPI:
    """The server as an ASGI app. Without a token it serves only requests that are addressed to loopback."""
    # The interactive API pages would load scripts from outside.
    app = FastAPI(title="handcue", version=handcue.__version__, docs_url=None, redoc_url=None)
    recordings = Recordings(folder)
    shelf = Shelf(model, recordings.model_path)
    app.add_middleware(Guard, token=token)
    for kind in (HandcueError, HTTPException, FileNotFoundError, ClientDisconnect):
        app.add_exception_handler(kind, _error_response)
    uploads = _Places(limits.UPLOADS_AT_ONCE, "uploads")
    _add_recognition(app, shelf, uploads, phrases)
    _add_teaching(app, shelf, uploads, recordings)

    @app.get("/", include_in_schema=False)
    def page(request: Request) -> Response:
        if not (token and "token" in request.query_params):
            return FileResponse(_PAGE / "index.html")
        # The token moves out of the address bar and the history.
        response = RedirectResponse("/", 303)
        response.set_cookie(TOKEN_COOKIE, token, httponly=True, samesite="lax")
        return response

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _error_response(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    return JSONResponse({"error": str(error)}, 404 if isinstance(error, FileNotFoundError) else 400)


class _Places:
    def __init__(self, count: int, name: str) -> None:
        self._free, self._refusal = threading.Semaphore(count), f"busy: the limit is {count} {name} at once"

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            raise HTTPException(503, self._refusal)
        try:
            yield
        finally:
            self._free.release()


async def _body(request: Request, stack: ExitStack) -> BinaryIO:
    too_large = HTTPException(413, f"the upload is past the limit of {limits.UPLOAD_BYTES >> 20} MB")
    if int(request.headers.get("content-length", 0)) > limits.UPLOAD_BYTES:
        raise too_large
    file, chunks = stack.enter_context(tempfile.SpooledTemporaryFile(limits.FRAME_BYTES)), request.stream()  # noqa: SIM115
    try:
        while chunk := await asyncio.wait_for(anext(chunks, b""), limits.SILENT_SECONDS):
            if file.tell() + len(chunk) > limits.UPLOAD_BYTES:
                raise too_large
            file.write(chunk)
    except TimeoutError:
        raise HTTPException(408, "the upload stalled") from None
    file.seek(0)
    return cast(BinaryIO, file)


def _lines(recognizer: Recognizer, file: BinaryIO, events: bool) -> Generator[str]:
    """One piece for each frame. A failure after the first frame can only be told in a last line."""
    begun = False
    try:
        for _, result in recognizer.watch(open_file(file, "upload")):
            begun = True
            yield "".join(json.dumps(entry) + "\n" for entry in result.entries(events))
    except MediaError as error:
        if not begun:
            raise
        yield json.dumps({"source": "upload", "error": str(error)}) + "\n"


def _add_recognition(app: FastAPI, shelf: Shelf, uploads: _Places, phrases: Phrases) -> None:
    streams = _Places(limits.STREAMS, "streams")

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": handcue.__version__}

    @app.get("/models")
    def models() -> dict[str, Any]:
        """The names that `model` may take, the first being the default, and the transcript's phrases."""
        return {"models": shelf.names(), "phrases": phrases}

    @app.post("/recognize", response_class=JsonLines, openapi_extra=_FILE_BODY)
    async def recognize(
        request: Request, events: bool = False, model: str | None = None, mirrored: bool = False
    ) -> Response:
        """The body is a photo or a clip. The answer is what `handcue recognize --json` prints."""
        with ExitStack() as stack:
            stack.enter_context(uploads.taken())
            file = await _body(request, stack)
            recognizer = await asyncio.to_thread(shelf.recognizer, model, mirrored)
            # The answer is spooled, so that a client which reads slowly or leaves holds no decoder.
            answer = tempfile.SpooledTemporaryFile(limits.FRAME_BYTES)  # noqa: SIM115
            with closing(_lines(recognizer, file, events)) as lines:
                while pieces := await asyncio.to_thread(lambda: list(islice(lines, 60))):
                    answer.write("".join(pieces).encode())
                    if len(pieces) < 60 or await request.is_disconnected():
                        break
        size, _ = answer.tell(), answer.seek(0)
        if size < limits.FRAME_BYTES:
            return Response(answer.read(), media_type=JsonLines.media_type)
        return JsonLines(iter(lambda: answer.read(2**20), b""))

    cores = asyncio.Semaphore(os.process_cpu_count() or 1)

    @app.websocket("/stream")
    async def stream(socket: WebSocket, model: str | None = None, mirrored: bool = False, stages: bool = False) -> None:
        await socket.accept()
        try:
            with streams.taken():
                recognizer = await asyncio.to_thread(shelf.recognizer, model, mirrored)
                await Stream(socket, recognizer, stages, cores).run()
        except HTTPException as error:
            await socket.close(1013, error.detail)
        except HandcueError:
            await socket.close(1008, "no such model, or it is damaged: see /models")


def _add_teaching(app: FastAPI, shelf: Shelf, uploads: _Places, recordings: Recordings) -> None:
    lessons = _Places(1, "lesson")

    @app.get("/recordings")
    def listing() -> list[dict[str, str]]:
        return recordings.listing()

    @app.post("/recordings", openapi_extra=_FILE_BODY)
    async def record(request: Request, gesture: str) -> dict[str, str]:
        """The body is a photo of a posture or a clip of a motion."""
        with uploads.taken(), ExitStack() as stack:
            return await asyncio.to_thread(recordings.add, gesture, await _body(request, stack))

    @app.delete("/recordings", status_code=204)
    def drop(gesture: str, name: str) -> None:
        recordings.drop(gesture, name)

    @app.get("/recordings/thumbnail", response_class=Response)
    def thumbnail(gesture: str, name: str) -> Response:
        return Response(recordings.thumbnail(gesture, name), media_type="image/jpeg")

    @app.post("/teach")
    def teach_recordings() -> dict[str, Any]:
        """Teach all recordings. The result is the model named `taught`."""
        if not recordings.listing():
            raise UsageError("record some examples first")
        with lessons.taken():
            lesson = teach(recordings.folder, recordings.model_path, shelf.teachable())
        return {
            "model": TAUGHT,
            "counts": lesson.counts,
            "accuracy": lesson.scores and lesson.scores.accuracy,
            "confusions": lesson.scores.confusions() if lesson.scores else [],
            "handless": [{"gesture": path.parent.name, "name": path.name} for path in lesson.handless],
            "unreadable": len(lesson.failures),
        }

    @app.get("/taught.handcue", response_class=FileResponse)
    def download() -> Response:
        if not recordings.model_path.exists():
            raise FileNotFoundError("nothing has been taught yet")
        return FileResponse(recordings.model_path, filename="taught.handcue")
