"""What the site and each pack hold, in every byte."""

import json
import os
import re
import shutil
from html import unescape

import pytest

from grabuge_arena import League, Results
from grabuge_arena.analysis.league import analyse
from grabuge_arena.config.dates import iso_date
from grabuge_arena.store.hand_ins import HandIns
from grabuge_arena.web.folders import pack_names
from grabuge_arena.web.packs import read_log
from grabuge_arena.web.publishing import publish
from tests.arena.web.site.conftest import MARKERS, MARKUP
from tests.arena.web.site.files import change_store, decoded, play, publish_all, replayed
from tests.arena.web.stores import report_of, whole_text
from tests.league_folder import LeagueFolder
from tests.tools import needs

PACKS = pack_names(MARKERS)


def marks(text):
    return set(re.findall(r"MK_[a-z]+-[a-z]+", text))


def seeds(course):
    found = {x for text in course.records() for x in re.findall(r" seed (\d+)", text)}
    assert len(found) > len(course.records())
    return found | {str(League.load(course.file).seed)}


@pytest.fixture
def copy(course, tmp_path):
    """A course that the test may change, not yet published."""
    ignored = shutil.ignore_patterns("site", "packs", "published.jsonl")
    return LeagueFolder(shutil.copytree(course.path, tmp_path / "copy", ignore=ignored))


def test_the_site_holds_nothing_that_an_entry_wrote(course):
    text = decoded(course.path / "site")
    assert "MK_" not in text
    assert str(course.path) not in text
    for phrase in ("it crashed", "it doesn't build", "its entry can't be read"):
        assert phrase in unescape(text)


@pytest.mark.parametrize("name", MARKERS)
def test_a_pack_holds_its_own_output_and_no_other(course, name):
    text, marker = decoded(course.path / "packs" / PACKS[name]), MARKERS[name]
    playing = {"info", "say", "option", "stderr", "build"}
    own = {
        "ann": playing | {"traceback", "reply", "file"},
        "..": playing | {"traceback", "reply"},
        MARKUP: playing,
        "dan": {"build"},
        "eve": {"key"},
    }[name]
    assert marks(text) >= {f"{marker}-{what}" for what in own}
    assert set(re.findall(r"MK_[a-z]+", text)) == {marker}


def test_no_seed_is_anywhere_even_if_a_bot_repeats_it(course):
    text = decoded(course.path / "site") + decoded(course.path / "packs")
    assert "[seed]" in text
    assert re.search(r"&gt; heard \d \[words]", text)
    assert not [x for x in seeds(course) if x in text or f"{int(x):x}" in text.lower()]


def test_info_shows_talk_and_options_until_it_is_taken_back(copy):
    publish_all(copy, info=True, private=None)
    text = decoded(copy.path / "site")
    playing = ("MK_ann", "MK_dots", "MK_markup")
    assert marks(text) == {f"{x}-{what}" for x in playing for what in ("info", "say", "option")}
    assert not [x for x in seeds(copy) if x in text]
    publish_all(copy, private=None)
    assert "MK_" not in decoded(copy.path / "site")


def test_every_game_of_every_version_has_a_replay(course):
    results = Results.open(course.file)
    stored = {re.search(r"game id (\S+)", text)[1] for text in course.records()}
    assert len(stored) == 10 > len(results.games())
    assert replayed(course.path / "site") == stored
    own = {x for x in stored if "ann" in (seat.name for seat in results.record(x).seats)}
    assert replayed(course.path / "packs" / "ann") == own


def test_half_a_deal_shows_nowhere_whichever_version_played_it(copy):
    before = Results.open(copy.file).games()
    ids = copy.rows("SELECT match, leg FROM games WHERE offender IS NOT NULL ORDER BY record")
    counting = {game.deal for game in before}
    old = next(row for row in ids if f"{row[0]}-1" not in counting)
    halves = [old, (before[0].deal[:-2], 0)]
    for match, leg in halves:
        change_store(copy, f"DELETE FROM games WHERE match = '{match}' AND leg != {leg}")
    assert publish_all(copy).games == 6
    text = decoded(copy.path / "site") + decoded(copy.path / "packs")
    assert not [match for match, _ in halves if match in text]
    assert "This leaves out" in text


def test_a_log_is_shown_by_game(course):
    page = (course.path / "packs" / PACKS[MARKUP] / "log.html").read_text()
    sections = re.findall(r'#game=(\S+)".*?<pre class="output">(.*?)</pre>', page, re.DOTALL)
    assert {game for game, _ in sections} == replayed(course.path / "packs" / PACKS[MARKUP])
    assert all(text.count("MK_markup-stderr &lt;b&gt;") == 1 for _, text in sections)


def test_a_pack_has_the_facts_of_analyse(course):
    facts = analyse(Results.open(course.file), "ann")["ann"]
    page = (course.path / "packs" / "ann" / "index.html").read_text()
    counts = facts.counts
    assert f"{counts['games']} games of its current version, it had {counts['turns']} turns" in page
    cards = facts.rates["magazine_cards"]
    assert f'{cards.value:.2f}</b> <span class="soft error">({cards.low:.2f} to' in page
    results = Results.open(course.file)
    best = next(row.name for row in results.standings().rows if row.name != "ann")
    other = analyse(results, best)[best].rates["magazine_cards"]
    assert re.search(f"Magazine cards a turn.*?</td><td><b>{other.value:.2f}</b>", page)
    links = set(re.findall(r"#game=(\S+)&amp;move=(\d+)", page))
    assert links
    assert links <= {(moment.game, str(moment.move)) for moment in facts.moments}


def test_a_pack_has_a_receipt_for_each_hand_in_that_played_or_not(course):
    for name, fates in ("ann", ["v2", "v1"]), ("dan", ["it has not played"]):
        page = (course.path / "packs" / name / "index.html").read_text()
        receipts = re.findall(
            r'>([^<]*)</td><td class="text"><code>(\w+)</code>.*">(.*)</td>', page
        )
        hand_ins = HandIns(Results.open(course.file).folder).all()[name][::-1]
        wanted = zip(hand_ins, fates, strict=True)
        assert receipts == [(iso_date(x.seen), x.digest[:16], fate) for x, fate in wanted]


def test_no_name_becomes_a_path(course):
    assert {x.name for x in (course.path / "packs").iterdir() if x.is_dir()} == {*PACKS.values()}
    assert not (course.path / "index.html").exists()
    hostile = [".", "..", "../x", "/etc", "a\\b", "-rf", "CON", "nul.txt", "x.", "é" * 200, "a:b"]
    hostile += [".grabuge-files.json", "Bob", "bob", "Zo\u00e9", "Zoe\u0301", "a/b", "a_b/"]
    plain = ["ann", "Jos\u00e9 O'Neil", "team-7", "c++"]
    folders = pack_names(hostile + plain)
    assert [folders[name] for name in plain] == plain
    assert all(re.fullmatch(r"\w+~[0-9a-f]+", folders[x], re.ASCII) for x in hostile)
    assert len({folder.lower() for folder in folders.values()}) == len(folders)


def test_a_log_that_two_entries_share_is_in_neither_pack(tmp_path):
    one, other = tmp_path / "Bob.log", tmp_path / "bob.log"
    one.write_text("private")
    assert read_log(one, []) == "private"
    if not other.exists():
        os.link(one, other)  # as on a disk that ignores case
    assert "private" not in read_log(one, [other])


LOOK = "exec > seen.txt; cd $LEAGUE; ls -A site packs; cat site/index.html packs/*/log.html; true"


@needs("bwrap")
def test_the_published_folders_are_no_part_of_a_bot_and_a_sandbox_hides_them(league):
    league.write(
        [
            league.bot("one", build=["sh", "-c", LOOK], env={"LEAGUE": str(league.path)}),
            league.bot("two"),
        ],
        deals=1,
    )
    league.run()
    publish(Results.open(league.file), league.path / "site", private=league.path / "packs")
    assert "changed" not in league.run().stderr
    league.run("--replace", "one")
    assert "<!doctype" in (league.working_copy("one") / "seen.txt").read_text()
    league.update(sandbox=True)
    league.run()
    seen = (league.working_copy("one") / "seen.txt").read_text()
    assert "doctype" not in seen
    assert "stamp.js" not in seen
    assert league.stored() == 4


def test_a_roster_shows_aliases_alone_and_nothing_of_a_folder_that_is_not_on_it(league):
    for name in "Surname_one", "Surname_two", "Surname_stray":
        (league.path / "in" / name).mkdir(parents=True)
        (league.path / "in" / name / "bot.yaml").write_text(json.dumps({"builtin": "greedy"}))
    roll = league.path / "roll.csv"
    roll.write_text("folder,alias\n*_one,Otter\n*_two,Heron\n")
    league.write(["book"], bots_from="in/*", roster="roll.csv", seed=2**70, sandbox=False, deals=1)
    league.update(rules={"magazine": 2})
    for alias in "Otter", "Stoat":
        roll.write_text(f"folder,alias\n*_one,{alias}\n*_two,Heron\n")
        play(league)
        assert publish_all(league).games == 6
        public = decoded(league.path / "site") + whole_text(report_of(league.file))
        assert set(re.findall("Otter|Stoat|Heron|Surname", public)) == {alias, "Heron"}
        assert "Surname_two" not in decoded(league.path / "packs" / "Surname_one")
    assert not (league.path / "packs" / "Surname_stray").exists()
