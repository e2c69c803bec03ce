import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from handcue.cli.common import ModelOption, PhrasesOption
from handcue.media.transcript import read_phrases
from handcue.recognizer import DEFAULT_MODEL

PortOption = Annotated[int, Option(min=0, max=65535, help="With 0, any free port.")]
RecordingsOption = Annotated[Path, Option(help="Where the page keeps its examples and its taught model.")]
_PORT, _RECORDINGS, _LOOPBACK = 8765, Path("handcue-recordings"), "127.0.0.1"


def live(
    model: ModelOption = DEFAULT_MODEL,
    port: PortOption = _PORT,
    recordings: RecordingsOption = _RECORDINGS,
    phrases: PhrasesOption = None,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
) -> None:
    """Open a page that recognises gestures from your camera, and teaches new ones."""
    _run(model, _LOOPBACK, port, None, recordings, phrases, browser)


def serve(
    model: ModelOption = DEFAULT_MODEL,
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = _LOOPBACK,
    port: PortOption = _PORT,
    token: Annotated[str | None, Option(envvar="HANDCUE_TOKEN", help="What every client must present.")] = None,
    recordings: RecordingsOption = _RECORDINGS,
    phrases: PhrasesOption = None,
) -> None:
    """Serve recognition over HTTP and WebSocket."""
    _run(model, host, port, token, recordings, phrases, browser=False)


def _run(
    model: str, host: str, port: int, token: str | None, folder: Path, phrases: Path | None, browser: bool
) -> None:
    from handcue.web.app import create_app
    from handcue.web.server import listen, server_for

    with listen(host, port, token) as listener:
        # The page may go on to teach gestures that no model has yet, so any name may have a phrase.
        app = create_app(model, folder, token, read_phrases(phrases) if phrases else None)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        print(f"handcue is at {address} (Ctrl-C stops it)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server_for(app).run([listener])
