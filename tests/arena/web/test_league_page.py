"""A league's report, in a real browser."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import product

import pytest

from grabuge_arena import Results
from grabuge_arena.ratings.tally import RatedGame
from grabuge_arena.results.rows import Absent, BotState
from grabuge_arena.results.standings import compute_standings
from grabuge_arena.store.games import GameFacts, Games
from grabuge_arena.web.league import write_report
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
    return sorted(played.standings["standings"], key=lambda row: (row["rank"], row["name"]))


def listed(page):
    return set(page.eval_on_selector_all("#game-rows tr", "rows => rows.map((x) => x.dataset.id)"))


def test_the_standings_are_those_of_the_json(visit, played):
    page, rows = visit(played.report), by_rank(played)
    assert page.locator("#standings tbody th").all_inner_texts() == [row["name"] for row in rows]
    assert page.locator(".rating").all_inner_texts() == [f"{row['rating']:.2f}" for row in rows]
    assert page.locator(".skill").all_inner_texts() == [f"{row['skill']:.2f}" for row in rows]
    assert page.locator(".score").all_inner_texts() == [f"{row['score']:.1%}" for row in rows]
    assert page.locator("#standings td.rank").all_inner_texts() == [str(x["rank"]) for x in rows]
    assert page.locator("#notes li").all_inner_texts() == played.standings["notes"]


def test_partnerships_are_in_order_of_their_records_and_the_best_partner_is_named(visit, played):
    page, records = visit(played.report), defaultdict(lambda: [0, 0, 0])
    for game, team in product(played.games, (0, 1)):
        outcome = {team: 0, None: 1, 1 - team: 2}[game["winner"]]
        records[" + ".join(sorted(game["seats"][team::2]))][outcome] += 1
    rows = [row.split("\t") for row in page.locator("#sides-by-score tr").all_inner_texts()]
    assert {row[0]: list(map(int, row[1].split("\N{EN DASH}"))) for row in rows} == records
    scores = [float(row[2].strip("%")) for row in rows]
    assert scores == sorted(scores, reverse=True)
    assert f"is {by_rank(played)[0]['name']}:" in page.inner_text("#partnerships .lead")
    assert page.locator("#best-partners tr").count() == 3
    assert "Effect is how much better" in page.inner_text("#partnerships")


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
    rows = visit(played.report).locator("#conduct tbody tr").all_inner_texts()
    cells = {row.split("\t")[0]: [x.strip() for x in row.split("\t") if x.strip()] for row in rows}
    assert cells[MARKUP][3] == "1 illegal 1 crash"
    assert cells["book"][3] == "none"
    assert all(float(clock) > 0 and float(cpu) > 0 for _, clock, cpu, _ in cells.values())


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


def test_a_forfeit_ends_with_its_cause_and_wire(visit, played):
    game = next(game for game in played.games if game["reason"] == "illegal")
    page = visit(played.report, f"game={game['id']}")
    page.click("#game-id >> text=the forfeit")
    assert "there is no seat 7" in page.inner_text(".cause")
    assert "< bestmove" in page.inner_text(".ending pre")
    assert "I hold" in page.locator(".info").last.inner_text()
    page.select_option("#view", str((game["offender"] + 2) % 4))
    assert page.locator(".cause, .ending pre").count() == 0


def test_the_list_filters_by_bot_result_and_id(visit, played):
    page, games = visit(played.report), played.games
    assert listed(page) == {game["id"] for game in games}
    page.select_option("#filter-result", "forfeit")
    assert listed(page) == {game["id"] for game in games if game["offender"] is not None}
    names = [row["name"] for row in by_rank(played)]
    page.select_option("#filter-bot", str(names.index("book")))
    assert listed(page) == set()
    page.select_option("#filter-result", "won")
    won = {game["id"] for game in games if "book" in game["seats"][game["winner"] :: 2]}
    assert listed(page) == won
    page.fill("#filter-id", max(won))
    assert listed(page) == {max(won)}


def test_the_list_filters_by_opponent_and_kind_of_fault(visit, played):
    page, games = visit(played.report), played.games
    names = [row["name"] for row in by_rank(played)]
    for kind in ("crash", "illegal", "timeout"):
        page.select_option("#filter-fault", kind)
        assert listed(page) == {game["id"] for game in games if game["reason"] == kind}
    page.select_option("#filter-fault", "none")
    page.select_option("#filter-bot", str(names.index("book")))
    page.select_option("#filter-opponent", str(names.index("greedy")))
    met = {
        game["id"]
        for game in games
        for team in (0, 1)
        if "book" in game["seats"][team::2] and "greedy" in game["seats"][1 - team :: 2]
    }
    assert met
    assert listed(page) == met - {game["id"] for game in games if game["offender"] is not None}


def test_the_list_accounts_for_every_game_that_it_does_not_show(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("grabuge_arena.web.choice.MOST_MOVES", 300)
    monkeypatch.setattr("grabuge_arena.web.choice.MOST_LISTED", 60)
    record = (RECORDS / "two-players.txt").read_bytes()
    path = make_store(tmp_path, list("abcdef"), 10, record)
    last = Results.open(path).standings().rows[-1]
    page = visit(report_of(path))
    assert "The league has 40 more, which" in page.inner_text("#found")
    page.select_option("#filter-bot", "5")
    page.select_option("#filter-result", "won")
    won, watchable = len(listed(page)), page.locator("#game-rows .watch").count()
    assert watchable < won < last.wins
    page.check("#filter-replay")
    assert page.inner_text("#found") == (
        f"Showing {watchable} of 60, {watchable} with a replay. The filters hide {60 - won}."
        f" “Only with a replay” hides {won - watchable} that match."
        f" The league has {last.wins - won} more that match, which this file doesn't list."
    )


def test_a_timeout_shows_its_date_and_every_seats_times(visit, tmp_path, monkeypatch):
    record = (RECORDS / "timeout.txt").read_bytes()
    seats = read_record(record).rules.players
    path = make_store(tmp_path, ["one", "two"], 1, record, forfeit_every=1)
    database = Results.open(path).folder.database
    with closing(sqlite3.connect(database)) as store, store:
        store.execute("UPDATE games SET reason = 'timeout'")
    link = f"game={Results.open(path).games()[0].id}&move=9999"
    assert "kept no date or times" in visit(report_of(path), link).inner_text(".ending")

    facts = GameFacts(86400.0 + 3661, [9.5] + [0.25] * (seats - 1), [None] + [0.5] * (seats - 1))
    monkeypatch.setattr(Games, "facts", lambda *_: facts)
    for panel in (".ending", "#absent"):
        page = visit(report_of(path), link)
        assert page.inner_text(f"{panel} caption") == "Played on 1970-01-02 at 01:01:01 UTC"
        times = page.locator(f"{panel} .times td:not(.name)").all_inner_texts()
        assert times == ["9.50 s", "\N{EN DASH}"] + ["0.25 s", "0.50 s"] * (seats - 1)
        monkeypatch.setattr("grabuge_arena.web.choice._LEAST_COST", 10**6)  # so no replay


@pytest.mark.parametrize(("link", "shown"), [("abc-7b", "abc-7b"), ("1;%20echo%20hello", "ID")])
def test_a_game_that_isnt_embedded_gives_the_command_for_it(visit, played, link, shown):
    page = visit(played.report, f"game={link}")
    assert not page.is_visible("#viewer")
    assert page.inner_text("#absent .command") == (
        f"grabuge-arena export cup.yaml --game {shown} | grabuge replay - --html game.html"
    )


def test_it_fits_a_phone_and_follows_the_colour_scheme(visit, played):
    page = visit(played.report, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_large_league_shows_one_bot_at_a_time(visit, tmp_path):
    names = [f"bot{number}" for number in range(30)]
    record = (RECORDS / "two-players.txt").read_bytes()
    page = visit(report_of(make_store(tmp_path, names, 2, record)))
    rank = page.locator("#standings tbody th").all_inner_texts().index("bot7")
    page.select_option("#opponents-of", str(rank))
    assert set(page.locator("#opponents th").all_inner_texts()) == {"bot6", "bot8"}


def test_statuses_are_marked_and_an_absent_bots_cause_is_not_published(visit, tmp_path):
    record = (RECORDS / "two-players.txt").read_bytes()
    results = Results.open(make_store(tmp_path, ["one", "two"], 2, record))
    games = [RatedGame(x.deal, x.seats, x.winner, x.offender) for x in results.games()]
    absent = [Absent(MARKUP, "/home/ann/secret: not found", "it doesn't start")]
    states = {"one": BotState(3, "stale")}
    write_report(results, compute_standings(["one", "two"], games, states, absent))
    page = visit(results.folder.report)
    assert page.locator("#standings .tag").all_inner_texts() == ["v3", "stale"]
    assert page.inner_text("#never-played") == f"{MARKUP}: it doesn't start"
    assert "secret" not in results.folder.report.read_text("utf-8")


def test_a_league_without_games_says_so(visit, tmp_path):
    record = (RECORDS / "two-players.txt").read_bytes()
    page = visit(report_of(make_store(tmp_path, ["one", "two"], 0, record)))
    assert "No games have been played yet." in page.inner_text("#standings")
