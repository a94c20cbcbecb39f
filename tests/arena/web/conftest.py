import json
import shutil
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.arena.web.browsing import CHROMIUM, FIREFOX
from tests.arena.web.moody import MARKUP
from tests.programs import command

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]
VISITS = count()
SETTLED = """() => !document.querySelector("#viewer") || !byId("viewer").hidden
  || byId("missing")?.hidden === false || byId("found")?.textContent.startsWith("No games")"""


@pytest.fixture(scope="module")
def engine():
    """Which browser `tab` is in. A module may override this."""
    return "chromium"


@pytest.fixture(scope="module")  # No longer: Playwright holds this thread's event loop.
def tab(engine):
    """One tab for many tests, since each new one costs a process."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if engine == "firefox":
            # This channel drives an ordinary Firefox by WebDriver BiDi, which emulates no media.
            path = shutil.which(FIREFOX)
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
            media = ("color_scheme", "reduced_motion", "forced_colors", "contrast")
            yield browser.new_page(**dict.fromkeys(media, "null"))
        else:
            flags = [f"--disable-{feature}" for feature in QUIET]
            browser = playwright.chromium.launch(executable_path=shutil.which(CHROMIUM), args=flags)
            yield browser.new_page()
        browser.close()


@pytest.fixture
def visit(tab, engine):
    """Opens a file. The test fails on any console message, dialog or other request."""
    trouble, opened = [], set()
    listeners = {
        "request": lambda x: x.url.split("#")[0] in opened or trouble.append(x.url),
        "console": lambda message: trouble.append(message.text),
        "pageerror": lambda error: trouble.append(str(error)),
        "dialog": lambda dialog: (trouble.append(dialog.message), dialog.dismiss()),
    }

    def open_page(path, link="", width=1280, height=900, reduced_motion="no-preference"):
        tab.set_viewport_size({"width": width, "height": height})
        if engine == "chromium":
            tab.emulate_media(color_scheme="light", reduced_motion=reduced_motion)
        address = f"{path.as_uri()}?{next(VISITS)}"  # A new address, so that it is loaded anew.
        opened.add(address)
        tab.goto(f"{address}#{link}")
        tab.wait_for_function(SETTLED)
        return tab

    open_page.trouble = trouble
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    tab.evaluate("0")  # delivers the last events
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A real league at four seats, after `run`. One bot has markup for a name, and forfeits."""
    folder = tmp_path_factory.mktemp("league")
    moody = {
        "name": MARKUP,
        "command": [sys.executable, str(Path(__file__).with_name("moody.py"))],
        "env": {"TOKEN": "a-private-token"},
        "options": {"Weights": str(folder / "my nets" / "best.npz")},
    }
    settings = {"name": "Spring <i>cup</i>", "deals": 2, "concurrency": 1, "time": "600"}
    settings |= {"seed": 0x5EED5EED5EED5EED5EED, "rules": {"magazine": 6}}
    path = folder / "cup.yaml"
    path.write_text(json.dumps(settings | {"bots": ["greedy", "book", moody]}))
    run = command("grabuge-arena", "run", path, "--json", "--info")
    lines = command("grabuge-arena", "export", path).stdout.splitlines()
    return SimpleNamespace(
        path=path,
        report=folder / "cup.results" / "report.html",
        run=run,
        standings=json.loads(run.stdout),
        games=[json.loads(line) for line in lines],
    )
