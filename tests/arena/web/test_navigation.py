"""Keys, the browser's history and small windows: where browsers differ, so in two of them."""

import re

import pytest

from grabuge_arena.web.replay import replay_page
from grabuge_protocol.record.reader import read_record
from tests.arena.web.browsing import needs_chromium, needs_firefox
from tests.arena.web.stores import RECORDS, make_store, report_of

# After each of ten turns, what is outside the window or under something else.
OUT_OF_SIGHT = """(selectors) => {
  const seen = (node) => {
    const { left, width, top, bottom } = node.getBoundingClientRect();
    const at = (y) => document.elementFromPoint(left + width / 2, y);
    return node.contains(at(top + 2)) && node.contains(at(bottom - 2));
  };
  return Array.from({ length: 10 }, (_, turn) => {
    byId("turn-forward").click();
    document.getAnimations().forEach((animation) => animation.finish());
    return selectors.filter((x) => !seen(document.querySelector(x))).map((x) => `${turn} ${x}`);
  }).flat();
}"""


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("chromium", marks=needs_chromium),
        pytest.param("firefox", marks=needs_firefox),
    ],
)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Eight seats, and enough bots for every menu."""
    names = [f"a-student-{number}" for number in range(22)]
    record = (RECORDS / "eight-players.txt").read_bytes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("grabuge_arena.web.choice.MOST_MOVES", 2000)
        return report_of(make_store(tmp_path_factory.mktemp("eight"), names, 1, record))


def second_game(report):
    return re.findall(r'data-game="(.*?)"', report.read_text("utf-8"))[1]


def shown(page):
    """The game, the move and the view."""
    return page.evaluate("""() => [
      document.querySelector("#game-rows .current").dataset.id,
      byId("scrub").valueAsNumber,
      byId("view").value,
    ]""")


def wait_for(page, game):
    page.wait_for_selector(f".current[data-id='{game}']", state="attached")


def test_the_keys_do_what_the_legend_says_whatever_was_used_last(visit, report):
    page = visit(report, "games")
    page.keyboard.press("ArrowRight")  # with nothing clicked yet
    assert shown(page)[1:] == [1, ""]
    page.select_option("#view", "2")
    for menu in ("#view", "#speed"):
        for key, move in ("ArrowRight", 2), ("ArrowDown", 2), ("a", 2), ("ArrowLeft", 1):
            page.dispatch_event(menu, "pointerdown")  # A real click would leave it open.
            page.focus(menu)
            page.keyboard.press(key)
            assert (key, *shown(page)[1:], page.input_value("#speed")) == (key, move, "2", "700")
    for control in ("#first", "#play", "summary"):
        page.focus(control)
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            assert (control, page.get_attribute("#play", "aria-label")) == (control, label)
    assert shown(page)[1] >= 4
    assert not page.is_visible("#piles-text")


def test_the_keyboard_still_works_the_menus_and_the_rest_of_the_page(visit, report):
    page = visit(report)
    page.keyboard.press("ArrowRight")  # with the viewer far below
    page.focus("#filter-id")
    page.keyboard.press("v")
    assert page.input_value("#filter-id") == "v"
    page.fill("#filter-id", "")
    page.focus("#last")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert (shown(page)[1:], page.input_value("#speed")) == ([0, ""], "350")


def test_back_and_forward_show_what_the_address_names(visit, report):
    page = visit(report)
    opening = shown(page)
    other = second_game(report)
    page.click("#game-rows tr:nth-child(2) a")
    wait_for(page, other)
    page.evaluate("history.back()")
    wait_for(page, opening[0])
    assert shown(page) == opening
    page.evaluate("history.forward()")
    wait_for(page, other)


def test_a_section_link_keeps_the_game_in_the_address(visit, report):
    game = second_game(report)
    page = visit(report, f"game={game}&move=7&seat=3")
    page.keyboard.press("ArrowRight")
    page.click("nav >> text=Head to head")
    # The made-up games share a record, and so the id that the viewer writes.
    link = page.evaluate("location.hash")[1:]
    assert link.startswith("head-to-head&game=")
    assert link.endswith("&move=8&seat=3")
    assert 0 < page.locator("#head-to-head").bounding_box()["y"] < 100
    page = visit(report, f"head-to-head&game={game}&move=8&seat=3")
    assert shown(page) == [game, 8, "3"]
    assert 0 < page.locator("#head-to-head").bounding_box()["y"] < 100


def test_after_another_page_the_controls_agree_with_what_they_control(visit, report, tmp_path):
    (tmp_path / "other.html").write_text("<!doctype html><meta charset=utf-8><p id=other>Other")
    page = visit(report)
    state = """() => [
      ...["opponents", "game-rows"].map((x) => byId(x).innerText),
      ...["opponents-of", "filter-bot"].map((x) => byId(x).value),
      byId("view").value, document.querySelectorAll(".hand .back").length,
      byId("scrub").value, byId("place").innerText,
    ]"""
    for menu in ("#opponents-of", "#filter-bot"):
        page.select_option(menu, "12")
    page.select_option("#filter-result", "won")
    # As if the page were left before the address had followed the viewer.
    page.evaluate("byId('view').value = '1', byId('scrub').value = 9")
    page.evaluate("addEventListener('unload', () => {})")  # so that the page is loaded anew
    visit(tmp_path / "other.html")
    page.go_back()
    page.wait_for_selector("#opponents-of")
    page.wait_for_load_state()
    # Browsers differ in which controls they restore. Announcing each one must change nothing.
    restored = page.evaluate(state)
    page.eval_on_selector_all(
        "select, #scrub",
        "nodes => nodes.forEach((x) => [x.oninput, x.onchange].forEach((f) => f?.({ target: x })))",
    )
    assert page.evaluate(state) == restored


@pytest.mark.parametrize(
    ("width", "height", "wanted"),
    [
        (1366, 640, [".moving", "#play", ".now", "#felt"]),
        (390, 664, [".moving", "#play", "#caption", "#felt"]),
        (740, 360, [".moving", "#play", "#caption"]),
    ],
)
def test_the_mover_the_move_and_play_are_in_sight(
    visit, engine, report, tmp_path, width, height, wanted
):
    page = visit(report, f"game={second_game(report)}&move=70", width, height)
    assert page.evaluate(OUT_OF_SIGHT, wanted) == []
    for name in ("two-players", "gathers", "penalties") if engine == "chromium" else ():
        record = read_record((RECORDS / f"{name}.txt").read_bytes())
        (tmp_path / "game.html").write_bytes(replay_page(record))
        page = visit(tmp_path / "game.html", "move=40", width, height)
        assert (name, page.evaluate(OUT_OF_SIGHT, wanted)) == (name, [])
