"""Keys, the browser's history and small windows: where browsers differ, so in two of them."""

import pytest

from grabuge_arena.web.replays import replay_page
from grabuge_protocol.record.reader import read_record
from tests.arena.web.browsing import needs_chromium, needs_firefox
from tests.arena.web.stores import RECORDS, inside, make_store, report_of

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
    return report_of(make_store(tmp_path_factory.mktemp("eight"), names, 1, record))


def second_game(report):
    return inside(report)["list"][0][1][0]


def shown(page):
    """The game, the move and the view."""
    return page.evaluate("""() => [
      document.querySelector("#game-rows .current").dataset.id,
      byId("scrub").valueAsNumber,
      byId("view").value,
    ]""")


def wait_for(page, game):
    page.wait_for_selector(f"#game-id:has-text('{game}')")


def test_the_keys_do_what_the_legend_says_whatever_was_used_last(visit, report):
    page = visit(report, "viewer")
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


def test_the_keys_go_to_what_is_in_sight(visit, report):
    page = visit(report, "viewer")
    page.evaluate("scrollTo(0, 0)")  # The viewer keeps the focus.
    page.keyboard.press("ArrowRight")
    assert shown(page)[1] == 0
    page.select_option("#list-fault", "none")
    page.focus("#list-fault")
    page.evaluate("byId('viewer').scrollIntoView()")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowRight")
    assert (shown(page)[1], page.input_value("#list-fault")) == (1, "none")
    page.focus("#last")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert page.input_value("#speed") == "350"
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Space")
    assert page.get_attribute("#play", "aria-label") == "Play"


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
    page.click("nav >> text=Comparisons")
    link = f"head-to-head&game={game}&move=8&seat=3"
    assert page.evaluate("location.hash") == f"#{link}"
    page.wait_for_function("() => inSight(byId('head-to-head')) > 0.99")
    page = visit(report, link)
    assert shown(page) == [game, 8, "3"]
    assert 0 < page.locator("#head-to-head").bounding_box()["y"] < 100


def test_a_bot_and_its_filters_outlast_a_reload_and_back(visit, report, tmp_path):
    (tmp_path / "other.html").write_text("<!doctype html><meta charset=utf-8><p id=other>Other")
    state = """() => byId("found").textContent && ["bot", "opponent"]
      .map((x) => byId(`list-${x}`).value).concat(byId("found").textContent).join(", ")"""

    def settles(text):
        page.wait_for_function(f"(text) => ({state})() === text", arg=text)

    page = visit(report)
    page.click("#standings a :text-is('a-student-3')")
    settles("a-student-3, , 4 games")
    page.select_option("#list-bot", "a-student-12")
    page.select_option("#list-opponent", "a-student-13")
    chosen = "a-student-12, a-student-13, 2 of 4 games match"
    settles(chosen)
    page.reload()
    settles(chosen)
    page.evaluate("addEventListener('unload', () => {})")  # so that the page is loaded anew
    visit(tmp_path / "other.html")
    page.go_back()
    settles(chosen)
    page.evaluate("history.go(-2)")
    settles("a-student-3, , 4 games")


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
