"""A league's report, in a real browser."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import product

import pytest

from grabuge_arena import Results
from grabuge_arena.store.games import GameFacts, Games
from grabuge_arena.web.replays import replay_page
from grabuge_protocol import Game
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.replay import steps
from tests.arena.web.browsing import READ_TABLE, needs_chromium, table_of
from tests.arena.web.moody import MARKUP
from tests.arena.web.stores import RECORDS, make_store, report_of
from tests.programs import command

pytestmark = needs_chromium


def record_of(played, game_id):
    text = command("grabuge-arena", "export", played.path, "--game", game_id).stdout
    return read_record(text.encode())


def by_rank(played):
    return played.standings["standings"]


def listed(page):
    return set(page.eval_on_selector_all("#game-rows tr", "rows => rows.map((x) => x.dataset.id)"))


def test_the_standings_are_those_of_the_json(visit, played):
    page, rows = visit(played.report), by_rank(played)
    for selector, form in [
        ("th a", "{name}"),
        (".figure b", "{skill:.2f}"),
        (".score", "{score:.1%}"),
        (".rank", "{rank}"),
    ]:
        shown = page.locator(f"#standings tbody {selector}").all_inner_texts()
        assert shown == [form.format(**row) for row in rows]
    assert page.locator("#notes li").all_inner_texts() == played.standings["notes"]


def test_partnerships_are_in_order_of_their_records_and_no_more_is_claimed_than_is_known(
    visit, played
):
    page, records = visit(played.report), defaultdict(lambda: [0, 0, 0])
    for game, team in product(played.games, (0, 1)):
        outcome = {team: 0, None: 1, 1 - team: 2}[game["winner"]]
        records[" + ".join(sorted(game["seats"][team::2]))][outcome] += 1
    rows = [row.split("\t") for row in page.locator("#sides-by-score tr").all_inner_texts()]
    assert {row[0]: list(map(int, row[1].split("\N{EN DASH}"))) for row in rows} == records
    scores = [float(row[2].strip("%")) for row in rows]
    assert scores == sorted(scores, reverse=True)
    assert by_rank(played)[0]["chance_above_next"] < 0.975
    assert "best partner in" not in page.inner_text("#partnerships")
    assert "leads" not in page.inner_text("#standings")


def test_an_interval_is_drawn_on_the_scale_above_it(visit, played):
    page = visit(played.report)
    ticks = page.locator("#standings .ticks text").all()
    (low, left), (high, right) = [
        (float(tick.text_content()), tick.bounding_box()["x"] + tick.bounding_box()["width"] / 2)
        for tick in (ticks[0], ticks[-1])
    ]
    ends = page.eval_on_selector_all(
        "#standings .reach",
        """lines => lines.flatMap((line) => [line.x1, line.x2].map(
             (end) => line.ownerSVGElement.getBoundingClientRect().x + end.baseVal.value))""",
    )
    read = [low + (high - low) * (end - left) / (right - left) for end in ends]
    rows = by_rank(played)
    wanted = [row[end] for row in rows for end in ("skill_low", "skill_high")]
    assert read == pytest.approx(wanted, abs=0.1)


def test_markup_in_names_stays_text(visit, played):
    page = visit(played.report)
    assert page.inner_text("h1") == "Spring <i>cup</i>"
    for section in (
        "standings",
        "head-to-head",
        "partnerships",
        "conduct",
        "game-rows",
        "settings",
    ):
        assert MARKUP in page.inner_text(f"#{section}")
    assert page.locator("img, i").count() == 0


def test_the_policy_stops_a_script_that_got_in(visit, played, tmp_path):
    path = tmp_path / "tampered.html"
    script = "<script>document.title = 'ran'</script>"
    path.write_text(played.report.read_text("utf-8").replace("</main>", script), "utf-8")
    assert visit(path).title() != "ran"
    assert "Content Security Policy" in visit.trouble.pop()


def test_each_bot_has_its_time_and_its_faults_by_kind(visit, played):
    rows = visit(played.report).locator("#conduct tbody:not(#metrics) tr").all_inner_texts()
    cells = {row.split("\t")[0]: [x.strip() for x in row.split("\t") if x.strip()] for row in rows}
    assert cells[MARKUP][3] == "crash × 1 illegal × 1"  # noqa: RUF001
    assert "2 forfeits" in visit(played.report).inner_text("#standings tbody")
    assert cells["book"][3] == "none"
    assert all(float(clock) > 0 and float(cpu) > 0 for _, clock, cpu, _ in cells.values())


def test_a_bots_metrics_are_averaged(visit, played):
    rows = visit(played.report).locator("#metrics tr").all_inner_texts()
    assert [MARKUP, "calm", "7", "7"] in [row.split("\t")[:4] for row in rows]


def test_a_game_opens_from_the_list_and_steps_by_keyboard(visit, played):
    game_id = played.games[-1]["id"]
    record = record_of(played, game_id)
    page = visit(played.report)
    page.focus(f"[data-id='{game_id}'] a")
    page.keyboard.press("Enter")
    page.wait_for_selector(f"#game-id:has-text('{game_id}')")
    assert page.evaluate(READ_TABLE) == table_of(Game(record.rules, record.seed))
    for key in ("ArrowRight", "ArrowRight", "v", "v"):
        page.keyboard.press(key)
    assert page.evaluate(READ_TABLE) == table_of(list(steps(record))[1].game, 1)
    page.click("text=the same deal, sides swapped")
    page.wait_for_selector(f"#game-id:has-text('{game_id[:-1]}a')")


def test_a_link_opens_a_game_at_a_move_for_a_seat(visit, played):
    game_id = played.games[-2]["id"]
    page = visit(played.report, f"game={game_id}&move=17&seat=2")
    assert page.evaluate(READ_TABLE) == table_of(
        list(steps(record_of(played, game_id)))[16].game, 2
    )
    assert 0 <= page.locator("#felt").bounding_box()["y"] < 300


def test_a_link_to_a_forfeit_opens_at_its_cause_and_wire(visit, played):
    game = next(game for game in played.games if game["reason"] == "illegal")
    page = visit(played.report, f"game={game['id']}")
    assert "standings LEAGUE --forfeits" in page.inner_text(".ending")
    assert "there is no seat 7" in page.inner_text(".cause")
    assert "< bestmove" in page.inner_text(".ending pre")
    assert "I hold" in page.locator(".info").last.inner_text()
    page.select_option("#view", str((game["offender"] + 2) % 4))
    assert page.locator(".cause, .ending pre").count() == 0


def choose(page, **menus):
    for name, value in menus.items():
        page.select_option(f"#list-{name}", value)
        page.wait_for_function("() => byId('found').textContent")
    return listed(page)


def test_the_list_filters_by_bot_result_opponent_and_fault(visit, played):
    page, games = visit(played.report), played.games
    assert listed(page) == {game["id"] for game in games}
    assert choose(page, result="forfeited") == {x["id"] for x in games if x["offender"] is not None}
    assert choose(page, result="", fault="crash") == {
        x["id"] for x in games if x["reason"] == "crash"
    }
    assert choose(page, bot="book", result="forfeited") == set()
    won = [game for game in games if "book" in game["seats"][game["winner"] :: 2]]
    assert choose(page, result="won") == {game["id"] for game in won}
    met = {x["id"] for x in won if "greedy" in x["seats"][1 - x["winner"] :: 2]}
    assert choose(page, opponent="greedy") == met != set()


def test_a_timeout_shows_its_date_and_every_seats_times(visit, tmp_path, monkeypatch):
    record = (RECORDS / "timeout.txt").read_bytes()
    seats = read_record(record).rules.players
    path = make_store(tmp_path, ["one", "two"], 1, record, forfeit_every=1)
    database = Results.open(path).folder.database
    with closing(sqlite3.connect(database)) as store, store:
        store.execute("UPDATE games SET reason = 'timeout'")
    facts = GameFacts(86400.0 + 3661, [9.5] + [0.25] * (seats - 1), [None] + [0.5] * (seats - 1))
    monkeypatch.setattr(Games, "facts", lambda *_: facts)
    told = visit(report_of(path), f"game={Results.open(path).games()[0].id}").inner_text(".times")
    assert "1970-01-02T01:01:01" in told
    assert "seat 0 used 9.50 s, seat 1 used 0.25 s (0.50 s of CPU)" in told


@pytest.mark.parametrize(("link", "shown"), [("abc-7b", "abc-7b"), ("1;%20echo%20hello", "ID")])
def test_a_game_that_isnt_embedded_gives_the_command_for_it(visit, played, link, shown):
    page = visit(played.report, f"game={link}")
    assert not page.is_visible("#viewer")
    assert page.inner_text("#missing .command") == (
        f"grabuge-arena export cup.yaml --game {shown} | grabuge replay - --html game.html"
    )


# The words that are broken between two lines.
BROKEN = """() => [...document.querySelectorAll("#standings .name a span")]
  .flatMap((x) => [...x.childNodes])
  .filter((node) => {
    const range = new Range();
    range.selectNodeContents(node);
    return node.length && range.getClientRects().length > 1;
  }).map((node) => node.data)"""
LONG = [f"Spring_Surname{n * 7919 % 1000}_{n:07}_assignsubmission_file_" for n in range(31)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    record = (RECORDS / "two-players.txt").read_bytes()
    return report_of(make_store(tmp_path_factory.mktemp("large"), LONG, 2, record))


def test_long_names_fit_a_phone_in_either_colour_scheme(visit, large):
    page = visit(large, f"bot={LONG[7]}", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    wide = "nodes => nodes.filter((x) => x.scrollWidth > x.clientWidth).length"
    assert (page.eval_on_selector_all(".scroll", wide), page.evaluate(BROKEN)) == (0, [])
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_large_league_shows_one_bots_opponents_at_a_time(visit, large):
    opponents = visit(large, f"bot={LONG[7]}").locator("#opponents th").all_inner_texts()
    assert {name.split()[-1] for name in opponents} == {"0000006", "0000008"}


def test_tables_drop_the_words_that_long_names_share_but_not_a_numbers_label(visit, tmp_path):
    names = [f"my_mcts_depth_{n}_rollouts_{n}00_final" for n in range(1, 5)] + ["c_0.25"]
    record = (RECORDS / "two-players.txt").read_bytes()
    page = visit(report_of(make_store(tmp_path, names, 1, record, reach=4)), f"bot={names[0]}")
    ranked = page.locator("#standings tbody a").all_inner_texts()
    assert set(ranked) == {f"depth {n} rollouts {n}00" for n in range(1, 5)} | {"c_0.25"}
    # Five bots with so few games share ranks, so only names tell the columns apart.
    assert page.locator("#head-to-head [scope=col]").all_inner_texts() == ranked
    assert "depth 1 rollouts 100" in page.inner_text("#game-rows")
    assert names[0] in page.inner_text("#bot .status")
    assert "c_<wbr>0.25" in page.inner_html("#standings")  # A number is never broken.


STYLES = """() => [...document.querySelectorAll("#felt *, #log .move, .race *")].map((node) => {
  const { font, color, margin, padding, fill } = getComputedStyle(node);
  return [node.getAttribute("class"), font, color, margin, padding, fill];
})"""


def test_the_leagues_styles_leave_the_viewer_as_it_is_alone(visit, played, tmp_path):
    game_id = next(game["id"] for game in played.games if game["offender"] is None)
    (alone := tmp_path / "game.html").write_bytes(replay_page(record_of(played, game_id)))
    wanted = visit(alone, "move=9").evaluate(STYLES)
    assert visit(played.report, f"game={game_id}&move=9").evaluate(STYLES) == wanted


def test_the_first_replay_is_of_a_game_that_was_played_out(visit, tmp_path):
    path = make_store(tmp_path, ["one", "two"], 3, (RECORDS / "two-players.txt").read_bytes())
    with closing(sqlite3.connect(Results.open(path).folder.database)) as store, store:
        store.execute("UPDATE games SET reason = 'crash', offender = 0 WHERE number != 2")
    assert "-2a" in visit(report_of(path)).inner_text("#game-id")


def test_the_projector_shows_what_tells_long_names_apart_in_large_letters(visit, large):
    page = visit(large, "projector", width=1024, height=768)
    names = page.locator("#board .who").all_inner_texts()
    assert sorted(names) == sorted(f"{x.split('_')[1]} {x.split('_')[2]}" for x in LONG)
    sizes = "nodes => nodes.map((x) => parseFloat(getComputedStyle(x).fontSize))"
    assert min(page.eval_on_selector_all("#board .who", sizes)) >= 20
    assert page.evaluate("document.documentElement.scrollHeight") == 768


def test_a_league_without_games_says_so(visit, tmp_path):
    record = (RECORDS / "two-players.txt").read_bytes()
    page = visit(report_of(make_store(tmp_path, ["one", "two"], 0, record)))
    assert "No games have been played yet." in page.inner_text("#standings")
