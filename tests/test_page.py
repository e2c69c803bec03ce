"""The page in Chromium, with a rendered clip as its camera. Screenshots are left in each test's folder."""

import re
import shutil
from contextlib import ExitStack

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scenes import clip, held, save_clip, save_photo

from handcue import Recognizer
from handcue.datasets.render import View

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NAME = "<img src=x> 胜利"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
expect.set_options(timeout=40_000)


@pytest.fixture
def open_page(server, tmp_path):
    """Open the page with a camera that loops these frames, or with none. No script may fail or call elsewhere."""
    faults = []

    def start(frames=None, allowed=True):
        flags = [*OFFLINE, "--use-fake-ui-for-media-stream" if allowed else "--deny-permission-prompts"]
        if frames:
            with (tmp_path / "camera.mjpeg").open("wb") as file:
                for _, picture in frames:
                    Image.fromarray(picture).save(file, "JPEG", quality=90)
            flags += ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={file.name}"]
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=CHROMIUM, args=flags)
        stack.callback(browser.close)
        page, address = browser.new_page(viewport={"width": 1240, "height": 800}), server()
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda request: address in request.url or request.url.startswith("data:") or faults.append(request),
        )
        page.goto(f"http://{address}/")
        return page

    with ExitStack() as stack:
        yield start
    assert faults == []


def test_recognise_record_teach_and_recognise_again_by_keyboard(open_page, tmp_path):
    views = [View(190, 170, 170, yaw=-8), View(215, 165, 175, yaw=8, roll=6)]
    page = open_page(clip([(0, "peace", views[0]), (0.5, "peace", views[1]), (1, "peace", views[0])], 30))
    expect(page.locator("#hands")).to_have_text("peace (right)")
    expect(page.locator("#transcript")).to_have_text("peace")
    expect(page.locator("#rate")).to_have_text(re.compile(r"\d+ fps"))

    page.get_by_label("Name").focus()
    page.keyboard.type(NAME)
    page.keyboard.press("Enter")
    expect(page.locator("#countdown")).to_have_text(re.compile("[123]"))
    expect(page.locator("#recordings li")).to_have_count(8)
    page.reload()
    page.get_by_label(f"Drop example 8 of {NAME}").press("Enter")
    expect(page.get_by_label(f"Drop example 7 of {NAME}")).to_be_focused()
    expect(page.locator("#recordings h3")).to_have_text(f"{NAME} posture, 7 recorded")

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#lesson")).to_contain_text("Cross-validated accuracy: 100%")
    expect(page.locator("#hands")).to_have_text(f"{NAME} (right)")
    expect(page.locator("#transcript span").last).to_have_text(NAME)
    page.screenshot(path=tmp_path / "taught.png")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download model").press("Enter")
    assert NAME in Recognizer(download.value.path()).gestures
    assert len(list((tmp_path / "recordings" / NAME).iterdir())) == 7


def test_record_and_teach_a_motion(open_page, tmp_path):
    view = View(200, 180, 150)
    keys = [(0, "fist"), (0.6, "fist"), (0.8, "palm"), (1.2, "palm"), (1.4, "fist"), (2.9, "fist")]
    page = open_page(clip([(time, name, view) for time, name in keys], 30))
    page.get_by_label("Name").fill("flash")
    page.get_by_label("Motion").check()
    expect(page.locator("#hands")).to_have_text(re.compile("fist|palm"))
    for count in (1, 2, 3):
        page.get_by_role("button", name="Record", exact=True).click()
        expect(page.locator("#recordings li")).to_have_count(count)
    page.get_by_role("button", name="Teach").click()
    expect(page.locator("#transcript")).to_contain_text("flash")
    page.screenshot(path=tmp_path / "motion.png")


def test_without_a_camera_files_are_recognised(open_page, tmp_path):
    page = open_page()
    expect(page.get_by_role("alert")).to_contain_text("No camera was found")
    page.screenshot(path=tmp_path / "no-camera.png")
    content = list(save_photo(tmp_path / "a.png", "palm").read_bytes())
    script = """bytes => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "a.png", {type: "image/png"}));
        return data;
    }"""
    dropped = page.evaluate_handle(script, content)
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#hands")).to_have_text("palm (right)")

    page.get_by_label("Model").select_option("bisl")
    page.get_by_label("Skin map and proposals").check()
    expect(page.locator("#hands")).to_have_text("palm")
    # The wall is blue in the photo, and black in its skin map.
    wall = "() => document.getElementById('view').getContext('2d').getImageData(1200, 40, 1, 1).data[2]"
    expect(page.locator("#notice")).to_be_empty()
    assert any(page.wait_for_timeout(50) or page.evaluate(wall) < 30 for _ in range(200))
    page.screenshot(path=tmp_path / "skin.png")

    page.get_by_label("Model").select_option("default")
    page.locator("#file").set_input_files(save_clip(tmp_path / "a.webm", held("fist", seconds=3)))
    expect(page.locator("#transcript")).to_have_text("fist")
    (tmp_path / "notes.mp4").write_text("no video")
    page.locator("#file").set_input_files(tmp_path / "notes.mp4")
    expect(page.get_by_role("alert")).to_contain_text("cannot show notes.mp4")


def test_a_refused_camera_is_explained(open_page):
    expect(open_page(held(), allowed=False).get_by_role("alert")).to_contain_text("The camera was refused")
