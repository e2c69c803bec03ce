import sys
import tarfile
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import handcue
from handcue.cli import main
from handcue.web.app import create_app
from handcue.web.server import listen, server_for

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def recognizer():
    return handcue.Recognizer()


@pytest.fixture(scope="session")
def real_data(tmp_path_factory):
    """Unpack public sets by name, and give the folder that holds them."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    folder = tmp_path_factory.mktemp("data")

    def unpack(*names):
        for name in names:
            if not (folder / name).exists():
                with tarfile.open(SHARED_DATA / f"{name}.tar.gz") as archive:
                    archive.extractall(folder, filter="data")
        return folder

    return unpack


@pytest.fixture
def cli(monkeypatch, capfd, tmp_path):
    """Run the command line in the test's folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["handcue", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err, lines=out.splitlines())

    return run


@pytest.fixture
def server(tmp_path):
    """Start the app on a free loopback port, and give its address."""
    running = []

    def start(**options):
        listener = listen("127.0.0.1", 0, None)
        app = server_for(create_app(folder=tmp_path / "recordings", **options))
        running.append((app, thread := threading.Thread(target=app.run, args=([listener],), daemon=True)))
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        return address

    yield start
    for app, thread in running:
        app.should_exit = True
        thread.join()
