"""One WebSocket connection: pictures in, results out, with its own tracker."""

import asyncio
import base64
import io
import json
import math
import time
from contextlib import suppress
from typing import Any, NamedTuple

import cv2
from starlette.websockets import WebSocket, WebSocketDisconnect

from handcue.errors import HandcueError, UsageError
from handcue.media.frame import Frame
from handcue.media.photos import open_photo
from handcue.recognizer import Recognizer
from handcue.web import limits


class Arrival(NamedTuple):
    content: bytes
    number: int
    time: float


class Stream:
    """A frame that arrives while another waits takes its place. A server's streams take turns on its ``cores``."""

    def __init__(self, socket: WebSocket, recognizer: Recognizer, show_stages: bool, cores: asyncio.Semaphore) -> None:
        self._cores = cores
        self._socket, self._tracker, self._show_stages = socket, recognizer.tracker(), show_stages
        self._waiting: Arrival | None = None
        self._finishing, self._news = False, asyncio.Event()

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._read()), asyncio.create_task(self._answer())]
        try:
            await next(asyncio.as_completed(tasks))
        except (UsageError, TimeoutError) as error:
            with suppress(RuntimeError, TimeoutError, WebSocketDisconnect):
                await asyncio.wait_for(self._socket.close(1008, str(error) or "silent or unread for too long"), 1)
        except WebSocketDisconnect, RuntimeError:
            # The client has gone.
            pass
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _read(self) -> None:
        count, first, latest, stated = 0, None, -math.inf, None
        while True:
            async with asyncio.timeout(limits.SILENT_SECONDS):
                message = await self._socket.receive()
            if message["type"] == "websocket.disconnect":
                return
            if message.get("bytes") is not None:
                first = first or time.monotonic()
                latest = max(latest, time.monotonic() - first) if stated is None else stated
                self._waiting, count, stated = Arrival(message["bytes"], count, latest), count + 1, None
            elif (stated := _stated_time(message["text"], latest)) is None:
                self._finishing = True
            self._news.set()

    async def _answer(self) -> None:
        while True:
            await self._news.wait()
            self._news.clear()
            while self._waiting:
                # The frame is picked only once a core is free, so that it is still fresh on a busy server.
                async with self._cores:
                    arrival, self._waiting = self._waiting, None
                    reply = await asyncio.to_thread(self._recognise, arrival)
                await self._send(reply)
            if self._finishing:
                events = [{"source": "stream", **event.to_dict()} for event in self._tracker.finish()]
                await self._send(json.dumps({"events": events}))
                return await self._socket.close()

    async def _send(self, text: str) -> None:
        async with asyncio.timeout(limits.UNREAD_SECONDS):
            await self._socket.send_text(text)

    def _recognise(self, arrival: Arrival) -> str:
        try:
            frame = open_photo(io.BytesIO(arrival.content), "stream", most_pixels=limits.FRAME_PIXELS)
            result = self._tracker.step(frame._replace(index=arrival.number, time=arrival.time))
            reply = {**result.to_dict(), "events": result.entries(events=True)}
            return json.dumps(reply | self._stages(frame) if self._show_stages else reply)
        except HandcueError as error:
            return json.dumps({"frame": arrival.number, "error": str(error)})

    def _stages(self, frame: Frame) -> dict[str, Any]:
        """What the locator sees, and what it proposes."""
        pipeline = self._tracker.pipeline
        seen = pipeline.prepare(frame).pixels
        scale = frame.size[0] / seen.shape[1]
        stages: dict[str, Any] = {"proposals": [(p.box * scale).round().tolist() for p in pipeline.locator(seen, 8)]}
        if pipeline.skin:
            shown = seen if seen.ndim == 2 else cv2.cvtColor(seen, cv2.COLOR_RGB2BGR)
            stages["skin"] = base64.b64encode(cv2.imencode(".png", shown)[1].tobytes()).decode()
        return stages


def _stated_time(text: str, latest: float) -> float | None:
    """The next frame's time, or None for the message that ends the stream."""
    with suppress(ValueError, OverflowError, RecursionError):
        match json.loads(text):
            case {"finish": True}:
                return None
            case {"time": int(seconds) | float(seconds)} if math.isfinite(seconds) and seconds >= latest:
                return float(seconds)
    raise UsageError('send a picture, {"time": seconds} that do not go back, or {"finish": true}')
