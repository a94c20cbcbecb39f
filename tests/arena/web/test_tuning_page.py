"""The page of `tune`, in a browser."""

import shlex

import pytest

from grabuge_arena import tune
from tests.arena.web.browsing import needs_chromium
from tests.league_folder import FOR_EVER, PATIENCE, PLAIN

NAME = "<img/src=x>"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """Of a bot with markup for an option's name and in its log, which fails at some values."""
    folder = tmp_path_factory.mktemp("tune")
    script = PLAIN.with_name("tunable.sh").read_text().replace("name Idle", f"name {NAME}")
    (folder / "bot.sh").write_text(script.replace("these values", "<b>these</b>"))
    bot = shlex.join(["sh", str(folder / "bot.sh"), "isready:Aim > 30"])
    settings = {"players": 2, "magazine": 2, "turn_limit": 20, "time": FOR_EVER, "seed": 1}
    return tune(bot, deals=24, out=folder / "out", startup=PATIENCE, **settings)


@needs_chromium
@pytest.mark.parametrize("width", [1280, 360])
def test_each_option_is_plotted_over_time(visit, result, width):
    tab = visit(result.page, width=width)
    assert tab.locator("figcaption .name").all_inner_texts() == ["Aim", NAME]
    assert f"Aim: {result.options['Aim']}" in tab.inner_text("#result pre")
    for line, value in zip(
        tab.locator(".over-time .trace").all(), result.options.values(), strict=True
    ):
        end = line.evaluate("x => { const p = x.getPointAtLength(1e9); return [p.x, p.y] }")
        assert end == pytest.approx([1000, 1000 - 10 * value], abs=1)
    assert tab.locator("#failures tbody tr").count() == len(result.failures) > 0
    assert "<b>these</b>" in tab.inner_text("#failures")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
