import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import handcue
from handcue.cli import main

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
