"""The pages of `tune` and `sweep`, in a browser."""

import shlex
from dataclasses import replace

import pytest

from grabuge_arena import sweep, tune
from grabuge_arena.modes.tune.page import write_tuning_page
from tests.arena.web.browsing import needs_chromium
from tests.league_folder import FOR_EVER, PATIENCE, PLAIN

NAME = "<img/src=x>"
QUICK = {"players": 2, "magazine": 2, "turn_limit": 20, "time": FOR_EVER, "seed": 1}


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    """Of a bot with markup for an option's name and in its log."""
    path = tmp_path_factory.mktemp("tune") / "bot.sh"
    text = PLAIN.with_name("tunable.sh").read_text().replace("name Idle", f"name {NAME}")
    path.write_text(text.replace("these values", "<b>these</b>"))
    return path


@pytest.fixture(scope="module")
def result(script):
    bot = shlex.join(["sh", str(script), "isready:Aim > 30"])
    return tune(bot, deals=24, out=script.with_name("out"), startup=PATIENCE, **QUICK)


@needs_chromium
@pytest.mark.parametrize("width", [1280, 360])
def test_each_option_is_plotted_over_time(visit, result, width):
    tab = visit(result.page, width=width)
    assert tab.locator("figcaption .name").all_inner_texts() == ["Aim", NAME]
    assert tab.locator("figcaption").first.locator(".tag.worse").count() == 1
    assert set(tab.locator(".tags dt").all_inner_texts()) == {
        tag for finding in result.findings for tag in finding.tags
    }
    for line, value in zip(
        tab.locator(".over-time .trace").all(), result.options.values(), strict=True
    ):
        end = line.evaluate("x => { const p = x.getPointAtLength(1e9); return [p.x, p.y] }")
        assert end == pytest.approx([1000, 1000 - 10 * value], abs=1)
    assert tab.locator("#failures li").count() == len(result.failures) > 0
    assert "<b>these</b>" in tab.inner_text("#failures")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


@needs_chromium
def test_a_short_search_that_stays_at_the_start_claims_nothing(visit, result, tmp_path):
    findings = [x._replace(best=x.history[0][1]) for x in result.findings]
    write_tuning_page(unmoved := replace(result, findings=findings, page=tmp_path / "page.html"))
    tab = visit(unmoved.page)
    assert "24 deals can't show that they are the best" in tab.inner_text("#result")
    assert "--deals 96" in tab.inner_text("#next")
    assert "match" not in tab.inner_text("#options .hint")


@needs_chromium
def test_a_sweep_plots_elo_against_each_option_and_cpu_time(visit, script, tmp_path):
    bot, param = shlex.join(["sh", str(script)]), {"Aim": [0, 10, 70], NAME: [1, 2]}
    swept = sweep(bot, param=param, deals=5, out=tmp_path, startup=PATIENCE, **QUICK)
    tab = visit(swept.page, width=360)
    titles = tab.locator("figcaption .name").all_inner_texts()
    assert titles == ["Aim", NAME, "CPU time for a turn, in ms"]
    dots = [x.bounding_box() for x in tab.locator(".chart").first.locator(".line0 circle").all()]
    elos = [row.elo for row in swept.rows[::2]]
    assert (dots[1]["x"] - dots[0]["x"]) / (dots[2]["x"] - dots[0]["x"]) == pytest.approx(
        1 / 7, 0.05
    )
    assert elos[2] > elos[0] and dots[2]["y"] < dots[0]["y"]
    assert tab.locator("#rows tbody tr").count() == 6
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
