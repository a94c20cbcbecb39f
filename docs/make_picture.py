"""Play a league of the built-in bots, and photograph parts of its report as docs/report.png.

Needs the `dev` extra, and `chromium` on PATH or named by the variable CHROMIUM.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).with_name("report.png")
LEAGUE = """\
name: The built-in bots
partners: same
deals: 30
seed: 1
report_info: true
bots: [greedy, book, planner, expert, master]
"""
LEFT_OUT = "nav, .hint, .notes, #head-to-head, #conduct, #games, #guide, #about"
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync", "lcd-text")


def play(folder: Path) -> Path:
    """Run the league, and give its report."""
    league = folder / "league.yaml"
    league.write_text(LEAGUE)
    subprocess.run([Path(sys.executable).with_name("grabuge-arena"), "run", league], check=True)
    return folder / "league.results" / "report.html"


def photograph(report: Path, chromium: str) -> None:
    """The standings, and a game just past its middle."""
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": 1160, "height": 1300}, reduced_motion="reduce")
        page.goto(report.as_uri())
        page.wait_for_selector("#viewer")
        page.eval_on_selector_all(LEFT_OUT, "nodes => nodes.forEach((x) => (x.hidden = true))")
        page.fill("#scrub", str(int(page.get_attribute("#scrub", "max") or 0) * 3 // 5))
        page.keyboard.press("Shift+ArrowRight")
        page.keyboard.press("ArrowLeft")
        page.locator("#scrub").blur()
        page.screenshot(path=PICTURE, full_page=True)


def main() -> None:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if chromium is None:
        sys.exit("Chromium is missing: install it, or set CHROMIUM to its path")
    with tempfile.TemporaryDirectory() as folder:
        photograph(play(Path(folder)), chromium)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
