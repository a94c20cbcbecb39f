"""The site and a pack, in a real browser."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grabuge_arena import Results
from grabuge_protocol.record.replay import steps
from tests.arena.web.browsing import READ_TABLE, needs_chromium, table_of
from tests.arena.web.site.conftest import MARKUP, write_quick
from tests.arena.web.site.files import change_store, play, publish_all, replayed

pytestmark = needs_chromium


@pytest.fixture
def page(tab):
    """A page whose clock the test can move. It fails on any error, dialog or console message."""
    page, trouble = tab.context.browser.new_page(), []
    page.clock.install()
    page.on("console", lambda x: "Failed to load" in x.text or trouble.append(x.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert trouble == []


@pytest.fixture
def host(league):
    """The address of the league's folder on a plain web server."""
    handler = partial(SimpleHTTPRequestHandler, directory=league.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def listed(page, count):
    page.wait_for_selector(f"#game-rows tr:nth-child({count}):last-child")
    return set(page.eval_on_selector_all("#game-rows tr", "rows => rows.map((x) => x.dataset.id)"))


def table_after(record, moves):
    return next(table_of(step.game) for n, step in enumerate(steps(record), 1) if n == moves)


def test_a_replay_is_loaded_from_a_disk_only_when_it_is_asked_for(page, course):
    site, asked = course.path / "site", []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((site / "index.html").as_uri())
    assert listed(page, 10) == replayed(site)
    page.wait_for_selector("#viewer")
    assert len([url for url in asked if "/games/" in url]) == 1
    results = Results.open(course.file)
    game = results.games("ann")[0]
    page.click(f'tr[data-id="{game.id}"] .name')
    page.wait_for_selector("#viewer:focus")
    page.keyboard.press("Home")
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    assert page.evaluate(READ_TABLE) == table_after(results.record(game.id), 5)
    assert all(url.startswith((site.as_uri(), "data:")) for url in asked)
    # The link to the last move is still due, and must not take the new address's place.
    page.evaluate("viewer.remember(); location.hash = 'game=../../x-1a'; viewer.writeLink()")
    assert "No replay of game" in page.wait_for_selector("#missing").inner_text()


def test_a_list_that_fails_to_load_shows_an_error_and_a_retry(page, played_league, host):
    publish_all(played_league)
    page.goto(f"{host}/site/index.html")
    listed(page, 12)
    page.context.set_offline(True)
    page.select_option("#list-bot", "a")
    page.wait_for_selector("#no-list")
    assert page.locator("#game-rows tr").count() == 0
    page.context.set_offline(False)
    page.click("#no-list button")
    assert listed(page, 8) == replayed(played_league.path / "packs/a")
    assert not page.is_visible("#no-list")


def test_a_bot_has_its_history_and_its_name_stays_text(page, course):
    page.goto((course.path / "site/index.html").as_uri())
    page.get_by_role("link", name=MARKUP).click()
    assert MARKUP in page.wait_for_selector("#bot .status").inner_text()
    assert MARKUP in page.inner_text("#game-rows")
    page.select_option("#list-bot", "ann")
    assert listed(page, 8) == replayed(course.path / "packs/ann")
    versions = page.locator("#bot tbody th").all_inner_texts()
    assert versions == ["v2 counts", "v1 no clear difference"]
    in_ladder = page.locator("#standings tr", has_text="ann").locator(".figure").inner_text()
    assert page.inner_text("#bot td.figure") == in_ladder
    page.select_option("#list-version", "2")
    page.select_option("#list-opponent", "..")
    games = Results.open(course.file).games("ann")
    assert listed(page, 2) == {game.id for game in games if ".." in game.seats}
    page.select_option("#list-bot", "dan")
    page.wait_for_selector("#bot >> text=has never played: it doesn't build")
    assert page.locator("img").count() == 0


def test_a_pack_replays_its_own_info_and_forfeit(page, course):
    page.goto((course.path / "packs/ann/index.html").as_uri())
    assert "MK_ann-traceback" in page.text_content("#forfeits")
    below = """(node) => {
      node.closest("details").open = true;
      node.prepend("line\\n".repeat(99));
      const range = new Range();
      range.selectNodeContents(node);
      return range.getBoundingClientRect().bottom - node.getBoundingClientRect().bottom;
    }"""
    assert page.eval_on_selector(".tail", below) <= 0  # A long traceback shows its last line.
    page.locator("#forfeits summary", has_text="crash").locator("a").click()
    page.wait_for_selector("#viewer:focus")
    assert "instead of answering" in page.inner_text(".cause")
    assert "MK_ann-traceback" in page.inner_text(".ending")
    game = Results.open(course.file).games("ann")[-1]
    page.evaluate(f"location.hash = 'game={game.id}&move=25'")
    log = page.wait_for_selector("#log:has-text('MK_ann-info [seed]')").inner_text()
    assert "speaks" in log
    assert log.count("MK_") == log.count("MK_ann")


@pytest.mark.parametrize("served", [False, True])
def test_the_open_page_keeps_up_and_leaves_the_replay_alone(page, played_league, host, served):
    league = played_league
    publish_all(league, private=None)
    results = Results.open(league.file)
    game = results.games()[0].id
    page.goto(f"{host if served else league.path.as_uri()}/site/index.html#game={game}&move=4")
    listed(page, 12)
    page.wait_for_selector("#viewer")
    where = "document.getElementById('viewer').getBoundingClientRect().top"
    top = page.evaluate(where)
    write_quick(league, ["a", "b", "c", "d"])
    play(league)
    publish_all(league, private=None)
    page.clock.fast_forward(6000)
    page.wait_for_selector("#heading:has-text('24 games')")
    names = [row.name for row in Results.open(league.file).standings().rows]
    assert page.locator("#standings tbody th a").all_inner_texts() == names
    assert page.evaluate(where) == pytest.approx(top, abs=2)
    page.keyboard.press("ArrowRight")  # The viewer still has the focus, and its place.
    assert page.evaluate(READ_TABLE) == table_after(results.record(game), 5)


def test_an_update_leaves_the_list_the_focus_and_the_filters_alone(page, played_league):
    league = played_league
    publish_all(league, private=None)
    page.goto(f"{league.path.as_uri()}/site/index.html#games&bot=a&fault=none")
    before = listed(page, 8)
    page.wait_for_selector("#viewer")
    page.focus("#game-rows tr:nth-child(3) a")
    place = (
        "[document.activeElement.hash, Math.round(byId('list').getBoundingClientRect().top / 9)]"
    )
    focus = page.evaluate(place)
    write_quick(league, ["a", "b", "c", "d"])
    play(league)
    publish_all(league, private=None)
    page.clock.fast_forward(6000)
    page.wait_for_selector("#newer")
    assert (page.evaluate(place), listed(page, 8)) == (focus, before)
    page.click("#newer")
    assert listed(page, 12) > before
    assert (page.input_value("#list-bot"), page.input_value("#list-fault")) == ("a", "none")


def test_a_pack_gives_the_ladders_own_elo_beside_the_anchors(page, played_league):
    played_league.update(anchor="b")
    publish_all(played_league)
    row = next(x for x in Results.open(played_league.file).standings().rows if x.name == "a")
    elo = f"{row.elo:+z.0f} ({row.elo_low:+z.0f} to {row.elo_high:+z.0f})"
    for name in "site", "packs/a":
        page.goto((played_league.path / name / "index.html").as_uri())
        assert {elo, "anchor"} <= set(page.locator("#standings td.figure").all_inner_texts())
    assert page.locator("#analysis thead th").all_inner_texts()[1:] == ["This bot", "b"]
    assert "Above next" not in page.inner_text("#standings")  # The next in rank isn't there.


def test_the_pack_of_an_entry_that_never_played_has_no_empty_table(page, course):
    page.goto((course.path / "packs/dan/index.html").as_uri())
    page.wait_for_selector("text=No games here yet")
    assert "It has no rank" in page.inner_text("#standings")
    assert page.locator("#games :is(table, select):visible").count() == 0


def test_the_projector_keeps_a_new_version_in_sight_and_gives_it_no_place_yet(page, played_league):
    league = played_league
    write_quick(league, ["a", "b", "c", "d", "e"])
    play(league)
    kept = "(SELECT match FROM games WHERE seats LIKE '%\"d\"%' AND seats LIKE '%\"a\"%')"
    change_store(league, "DELETE FROM games WHERE seats LIKE '%\"e\"%'")
    late = f"seats LIKE '%\"d\"%' AND NOT (number = 1 AND match IN {kept})"
    change_store(league, f"DELETE FROM games WHERE {late}")
    publish_all(league, private=None)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{(league.path / 'site/index.html').as_uri()}#projector")
    rows = [text.split() for text in page.locator("#board li").all_inner_texts()]
    assert rows[3:] == [["d", "new"], ["e", "new"]]
    assert (rows[0][0], {row[1] for row in rows[:3]}) == ("1", {"a", "b", "c"})
    size = page.eval_on_selector("#board .who", "x => parseFloat(getComputedStyle(x).fontSize)")
    assert size >= 36
