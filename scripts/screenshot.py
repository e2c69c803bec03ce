"""Take the README's picture of the page, with the demo's rendered hand as the camera: python scripts/screenshot.py"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from handcue.cli.demo import DEMO_CLIP
from handcue.media import open_source

PICTURE = Path(__file__).parents[1] / "docs" / "page.png"

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    with (camera := Path(folder, "camera.mjpeg")).open("wb") as file:
        for frame in open_source(DEMO_CLIP).frames:
            Image.fromarray(frame.pixels).save(file, "JPEG", quality=92)
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--use-file-for-fake-video-capture={camera}"]
    command = [sys.executable, "-m", "handcue", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
            page = browser.new_page(viewport={"width": 1180, "height": 760})
            page.goto(server.stdout.readline().split()[3])
            page.wait_for_timeout(7000)
            expect(page.locator("#hands")).to_contain_text("peace", timeout=30_000)
            page.screenshot(path=PICTURE)
        finally:
            server.terminate()
Image.open(PICTURE).convert("RGB").quantize(256).save(PICTURE, optimize=True)
