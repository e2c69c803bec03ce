import threading
import webbrowser
from pathlib import Path

import click

from handcue.cli.common import model_option, phrases_option
from handcue.media.transcript import read_phrases

_LOOPBACK = "127.0.0.1"
_port_option = click.option("--port", type=click.IntRange(0, 65535), default=8765, help="With 0, any free port.")
_recordings_option = click.option(
    "--recordings", type=Path, default="handcue-recordings", help="Where the page keeps its examples and taught model."
)


@click.command()
@model_option
@_port_option
@_recordings_option
@phrases_option
@click.option("--browser/--no-browser", default=True, help="Open the page in the browser.")
def live(model: str, port: int, recordings: Path, phrases: Path | None, browser: bool) -> None:
    """Open a page that recognises gestures from your camera, and teaches new ones."""
    _run(model, _LOOPBACK, port, None, recordings, phrases, browser)


@click.command()
@model_option
@click.option("--host", default=_LOOPBACK, help="Any address but loopback needs a token.")
@_port_option
@click.option("--token", envvar="HANDCUE_TOKEN", show_envvar=True, help="What every client must present.")
@_recordings_option
@phrases_option
def serve(model: str, host: str, port: int, token: str | None, recordings: Path, phrases: Path | None) -> None:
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
