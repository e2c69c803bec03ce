"""The manual's snippets and commands run as written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from scenes import class_folders, held, save_clip, save_photo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = [
    pytest.param(language, code, id=f"{page.name}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.S))
    # Those that install the project or need the public sets are left out.
    if not re.search(r"^(make|pip|python3|handcue (live|reproduce)) ", code, re.M)
]


@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_a_block_runs(language, code, tmp_path):
    for name in ("photo.jpg", "photos/a.jpg"):
        save_photo(tmp_path / name)
    for name in ("clip.mp4", "clips/a.mp4"):
        save_clip(tmp_path / name, held())
    if "signs" in code:
        class_folders(tmp_path / "signs", {"open": "palm", "closed": "fist"}, 8)
        class_folders(tmp_path / "more-signs", {"horns": "rock"}, 2)
    script = f'handcue() {{ "{sys.executable}" -m handcue "$@"; }}\n{code}'
    command = [sys.executable, "-c", code] if language == "python" else ["bash", "-ec", script]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr, bool(run.stdout)) == (0, "", True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
