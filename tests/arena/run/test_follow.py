"""`run --follow`, `run --redo` and `standings --at`: a league over time."""

import json
import shutil
import signal
import sys
import time
from datetime import UTC, date, datetime

import pytest

from grabuge_arena import Arena, League, Results
from grabuge_arena.config.dates import parse_date
from grabuge_arena.run import follow
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import REMOVED, HandIns
from grabuge_protocol import GrabugeError
from tests.arena.web.site.files import replayed
from tests.league_folder import PLAIN, PYTHON, fake, until
from tests.repositories import commit, git
from tests.tools import needs

HURRIED = """
from grabuge_arena.run import follow
follow.SETTLE_SECONDS, follow._LOOK_SECONDS, follow._MOST_BUSY = 0.5, 0.1, 1
from grabuge_cli.arena import main
main()
"""


def hand_in(league, name, *lines, **files):
    folder = league.path / "entries" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bot.py").write_text("\n".join([*lines, PLAIN.read_text()]))
    keys = {"command": [*PYTHON, "bot.py"], "build": f"sh -c 'echo >> {league.path / name}.log'"}
    for file, text in {"bot.yaml": json.dumps(keys), **files}.items():
        (folder / file).write_text(text)


def state(league):
    """Each bot's version, status and games."""
    try:
        rows = Results.open(league.results).standings().to_dict()["standings"]
    except GrabugeError:
        return {}
    return {row["name"]: (row["version"], row["status"], row["games"]) for row in rows}


def start_following(league, *flags):
    with open(league.path / ".said", "w") as said:
        words = [sys.executable, "-c", HURRIED, "run", league.file, "--follow", "--json", *flags]
        return league.start(*words, stdout=said, stderr=said)


def test_following_takes_in_new_changed_and_broken_hand_ins_and_rests_unlocked(league):
    (league.path / "entries").mkdir()
    league.write([], bots_from="entries/*", deals=1)
    process, said = start_following(league), (league.path / ".said").read_text
    until(lambda: "Waiting, because" in said())
    hand_in(league, "ann"), hand_in(league, "bob")
    until(lambda: state(league) == {"ann": (1, "ok", 2), "bob": (1, "ok", 2)})
    hand_in(league, "bob", "raise SystemExit(1)")
    until(lambda: state(league)["bob"] == (1, "stale", 2))
    text = league.file.read_text()
    league.file.write_text("bots: [")
    until(lambda: "not valid YAML" in said())
    league.file.write_text(text)
    hand_in(league, "bob", "# mended")
    until(lambda: state(league)["bob"] == (2, "ok", 2) and said().endswith("Ctrl-C stops\n"))
    assert (league.path / "ann.log").read_text() == "\n"
    with Arena(League.load(league.file)) as arena:
        assert arena.missing == 0
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert "Traceback" not in said()


def test_a_hand_in_that_changes_while_it_plays_is_never_rated_as_a_mixture(league):
    # It reads its data anew for each move, and shows what it read.
    reading = (
        "import builtins; print = lambda *x, **k: builtins.print(*x, **k) if x[0] != 'bestmove'"
    )
    reading += " else builtins.print('info', open('data').read() + '\\n' + ' '.join(x), **k)"
    hand_in(league, "ann", reading, data="old"), hand_in(league, "bob")
    league.write([], bots_from="entries/*", deals=10**6, rules={"turn_limit": 6})
    process = start_following(league)
    until(lambda: league.stored() > 4)
    (league.path / "entries/ann/.draft").write_text("new")
    (league.path / "entries/ann/.draft").rename(league.path / "entries/ann/data")
    until(lambda: (now := state(league)["ann"])[0] == 2 and now[2] > 0)
    process.send_signal(signal.SIGINT)
    process.wait()
    current = Results.open(league.results).matches[0].key
    for text in league.records():
        assert ("info new" in text, "info old" in text) == (current in text, current not in text)


def test_files_that_are_still_arriving_wait_and_hold_up_no_other(league, monkeypatch):
    hand_in(league, "ann"), hand_in(league, "bob")
    league.write([], bots_from="entries/*")
    start, second = round(time.time()), 0
    monkeypatch.setattr(follow.time, "time", lambda: start + second)
    follower, news = follow.Follower(league.file, None), []
    assert follower.wait().unsettled == set()
    for second in range(1, 10):
        if second <= 5:
            hand_in(league, "bob", f"# part {second}")
        if second == 1:
            hand_in(league, "cat")
        follower.look()
        if follower.has_news():
            news.append((second, follower.wait().unsettled))
    assert news == [(4, {"bob"}), (8, set())]
    log = HandIns(ResultsFolder(league.results))
    times = {x: [(each.after, each.seen - start) for each in y] for x, y in log.all().items()}
    assert times == {"ann": [(None, 0)], "bob": [(None, 0), (start + 4, 5)], "cat": [(start, 1)]}
    assert log.spans() == [(start, start + 9)]


def test_a_hand_in_that_is_replaced_before_it_plays_keeps_its_time(league, monkeypatch):
    hand_in(league, "ann"), hand_in(league, "bob"), hand_in(league, "cat")
    league.write(["book"], bots_from="entries/*")
    start, half = round(time.time()), 0
    monkeypatch.setattr(follow.time, "time", lambda: start + half / 2)
    follower = follow.Follower(league.file, None)
    for half in range(1, 12):
        if half == 1:
            hand_in(league, "ann", "# just in time")
            shutil.rmtree(league.path / "entries/bob"), shutil.rmtree(league.path / "entries/cat")
        if half == 3:
            hand_in(league, "ann", "# late"), hand_in(league, "bob")
        follower.look()
    log = HandIns(ResultsFolder(league.results)).all()
    assert [each.seen - start for each in log["ann"]] == [0, 0.5, 1.5]
    assert len(log["bob"]) == 1 and log["cat"][-1].problem == REMOVED


@pytest.mark.parametrize(("seconds", "spans"), [(1, 1), (9, 2)])
def test_only_a_long_time_without_entries_breaks_the_watch(league, monkeypatch, seconds, spans):
    hand_in(league, "ann")
    league.write(["book"], bots_from="entries/*")
    start, second = round(time.time()), 0
    monkeypatch.setattr(follow.time, "time", lambda: start + second)
    follower = follow.Follower(league.file, None)
    shutil.rmtree(league.path / "entries")
    for second in range(1, seconds + 4):
        if second == seconds + 1:
            hand_in(league, "ann")
        follower.look()
    assert len(HandIns(ResultsFolder(league.results)).spans()) == spans


def test_a_hand_in_is_logged_while_a_game_goes_on_and_outlives_a_fresh_start(league):
    hand_in(league, "ann")
    league.write({"slow": fake("go:stall")}, bots_from="entries/*", deals=1)
    process, log = start_following(league), HandIns(ResultsFolder(league.results))
    league.await_file("hung")
    hand_in(league, "ann", "# second")
    until(lambda: len(log.all()["ann"]) == 2)
    assert league.stored() == 0
    process.send_signal(signal.SIGINT)
    process.wait()
    (league.path / "free").touch()
    play(league, fresh=True)
    version = Results.open(league.file).histories["ann"].version
    _, last = log.all()["ann"]
    assert (version.digest, version.handed_in) == (last.digest, last.seen)


@needs("git")
def test_a_commit_on_a_followed_branch_is_news(league, monkeypatch):
    monkeypatch.setattr(follow, "SETTLE_SECONDS", 0)
    hand_in(league, "old")
    league.write(["book", {"cwd": "entries/old", "revision": "main"}])
    git("init", "-b", "main", cwd=league.path)
    commit(league.path)
    follower = follow.Follower(league.file, None)
    follower.wait()
    hand_in(league, "old", "# edited")
    follower.look()
    assert not follower.has_news()
    commit(league.path)
    follower.look()
    assert follower.has_news()


def play(league, **keywords):
    with Arena(League.load(league.file), **keywords) as arena:
        return list(arena.play())


def test_redo_replaces_one_deal_with_new_cards(league):
    league.write([league.bot("a"), league.bot("b")])
    games = play(league)
    before = Results.open(league.file)
    seeds, standings, then = (
        [before.record(x.id).seed for x in games],
        before.standings(),
        time.time(),
    )
    assert "no game" in league.run("--redo", "abc-1a", status=2).stderr
    assert "Playing 2 games" in league.run("--redo", games[1].id, "--redo", games[0].id).stderr
    after = Results.open(league.file)
    new = [after.record(game.id).seed for game in games]
    assert new[0] == new[1] != seeds[0] and new[2:] == seeds[2:]
    assert after.at(then).games() == games
    assert after.at(then).standings().to_dict() == standings.to_dict()
    play(league, redo=games[0].id)
    assert Results.open(league.file).record(games[0].id).seed not in (new[0], seeds[0])
    league.edit("a.py")
    with pytest.raises(GrabugeError, match="no longer one that the league plays"):
        play(league, redo=games[0].id)


def test_an_earlier_date_gives_the_standings_as_they_stood(league):
    bots = [league.bot(name) for name in "abc"]
    league.write(bots, deals=1)
    play(league)
    then, standings = datetime.now(UTC).isoformat(), Results.open(league.file).standings().to_dict()
    league.edit("a.py")
    league.update(bots=[*bots[:2], league.bot("d")], deals=2)
    play(league)
    assert league.standings("--at", then) == standings
    today = Results.open(league.file).at(parse_date(str(date.today())))
    assert (
        today.standings().to_dict() == Results.open(league.file).standings().to_dict() != standings
    )
    assert "first dated run" in league.arena("standings", "--at", "2001-01-01", status=2).stderr
    with pytest.raises(GrabugeError, match="is not a date such as"):
        parse_date("01/02/2026")


def test_a_followed_site_gains_each_hand_in_and_is_itself_no_news(league):
    hand_in(league, "ann"), hand_in(league, "bob")
    league.write([], bots_from="entries/*", deals=1)
    site, said = league.path / "site", (league.path / ".said").read_text
    process = start_following(league, "--publish", site)
    until(lambda: said().endswith("Ctrl-C stops\n"))
    assert len(replayed(site)) == 2
    hand_in(league, "cat")
    until(lambda: said().count("Ctrl-C stops\n") == 2)
    assert replayed(site) == {game.id for game in Results.open(league.results).games()}
    assert len(replayed(site)) == 6
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert said().count("Site: ") == 2
