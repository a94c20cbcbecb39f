import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.arena.report.browsing import CHROMIUM
from tests.arena.report.moody import MARKUP
from tests.programs import command

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")  # No longer: Playwright holds this thread's event loop.
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        yield playwright.chromium.launch(executable_path=shutil.which(CHROMIUM), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails on any console message, dialog or other request."""
    trouble, pages = [], []

    def open_page(path, link="", width=1280, **settings):
        page = browser.new_page(viewport={"width": width, "height": 900}, **settings)
        pages.append(page)
        address = path.as_uri()
        page.on("request", lambda x: x.url.split("#")[0] == address or trouble.append(x.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(f"{address}#{link}")
        return page

    open_page.trouble = trouble
    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture(scope="session")
def league(tmp_path_factory):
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
    run = command("grabuge-arena", "run", path, "--json")
    lines = command("grabuge-arena", "export", path).stdout.splitlines()
    return SimpleNamespace(
        path=path,
        report=folder / "cup.results" / "report.html",
        run=run,
        standings=json.loads(run.stdout),
        games=[json.loads(line) for line in lines],
    )
