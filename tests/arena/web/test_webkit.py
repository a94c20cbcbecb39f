"""Keys, history and layout in WebKit, Safari's engine. Playwright can't drive Debian's build."""

import os
import shutil
import subprocess

import pytest

from tests.arena.web.stores import RECORDS, inside, make_store, report_of
from tests.arena.web.test_navigation import OUT_OF_SIGHT
from tests.tools import needs

pytestmark = [needs("WebKitWebDriver", "Xvfb"), pytest.mark.slow]
pytestmark += [pytest.mark.filterwarnings("ignore::DeprecationWarning:selenium")]


@pytest.fixture(scope="module")
def browser():
    from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService

    display = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(display, stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            env["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"
            service = WebKitGTKService(shutil.which("WebKitWebDriver"), env=env)
            with WebKitGTK(options=WebKitGTKOptions(), service=service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    record = (RECORDS / "eight-players.txt").read_bytes()
    return report_of(make_store(tmp_path_factory.mktemp("webkit"), list("abcd"), 1, record))


def wait(browser, expression, wanted):
    from selenium.webdriver.support.wait import WebDriverWait

    WebDriverWait(browser, 30, 0.05).until(
        lambda _: browser.execute_script(f"return {expression}") == wanted, expression
    )


def press(browser, key):
    from selenium.webdriver import ActionChains, Keys

    ActionChains(browser).send_keys(getattr(Keys, key)).perform()


def open_game(browser, report, width, height):
    browser.get("about:blank")
    browser.set_window_size(width, 800)
    frame = browser.execute_script("return outerHeight - innerHeight")
    browser.set_window_size(width, height + frame)
    wait(browser, "innerHeight", height)
    browser.get(f"{report.as_uri()}#game={inside(report)['list'][0][3][0]}&move=70")
    wait(browser, "document.activeElement.id", "viewer")


def test_keys_filters_and_back(browser, report):
    open_game(browser, report, 1366, 640)
    press(browser, "ARROW_RIGHT")
    wait(browser, "location.hash.endsWith('&move=71')", True)
    browser.find_element("css selector", "#list-bot [value=a]").click()
    wait(browser, "byId('found').textContent", "2 games")
    browser.execute_script("byId('viewer').scrollIntoView()")
    press(browser, "ARROW_RIGHT")
    wait(browser, "[byId('scrub').value, byId('list-bot').value]", ["1", "a"])
    browser.back()
    wait(browser, "[byId('scrub').value, byId('list-bot').value]", ["71", ""])


@pytest.mark.parametrize("width", [1366, 500])  # The window's own buttons allow none narrower.
def test_the_table_and_its_buttons_are_in_sight(browser, report, width):
    open_game(browser, report, width, 664)
    wanted = [".moving", "#play", "#felt"]
    assert browser.execute_script(f"return ({OUT_OF_SIGHT})(arguments[0])", wanted) == []
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
