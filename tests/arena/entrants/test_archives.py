"""Hand-ins that are archives."""

import io
import json
import os
import stat
import tarfile
import zipfile

import pytest

from grabuge_arena import Arena, League
from grabuge_arena.config import kinds
from tests.arena.entrants.projects import files_of, write
from tests.arena.entrants.test_entries import frozen
from tests.league_folder import PLAIN, PYTHON

BOT = {"bot.yaml": "command: ./bot.py", "bot.py": f"#!{PYTHON[0]} -S\n{PLAIN.read_text()}"}


def pack(path, files, links=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
            for name, target in links:
                info = zipfile.ZipInfo(name)
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(info, target)
        return
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text.encode())
            archive.addfile(info, io.BytesIO(text.encode()))
        for name, target in links:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            archive.addfile(info)


@pytest.fixture
def entries(league):
    league.write(["greedy"], bots_from="in/*", deals=1, broken="skip", gauntlet=["greedy"])
    return league.path / "in"


def test_an_archive_plays_as_its_files_would_and_its_folder_is_left_alone(league, entries):
    write(entries / "loose", BOT)
    nested = {f"final version/{name}": text for name, text in BOT.items()}
    pack(entries / "mac/hand-in.zip", {**nested, "__MACOSX/final version/._bot.yaml": ""})
    pack(entries / "windows/Hand-in.zip", {x.replace("/", "\\"): y for x, y in nested.items()})
    pack(entries / "tar/bot.tar.gz", {f"./{name}": text for name, text in BOT.items()})
    before = files_of(entries)
    with Arena(League.load(league.file)) as arena:
        assert [game.offender for game in arena.play()] == [None] * 8
    assert files_of(entries) == before
    snapshots, _ = frozen(League.load(league.file))
    assert len({snapshots[name].digest for name in os.listdir(entries)}) == 1


def test_data_may_be_an_archive_but_a_second_bot_is_ambiguous_anywhere(league, entries):
    for name in "data", "again", "deep":
        write(entries / name, BOT)
    pack(entries / "data/openings.zip", {"book.txt": ""})
    pack(entries / "again/new.zip", BOT)
    write(entries / "deep/a/b/c/d/e", BOT)
    pack(entries / "two/1.zip", BOT), pack(entries / "two/2.tar.gz", BOT)
    snapshots, problems = frozen(League.load(league.file))
    assert "openings.zip" in snapshots["data"].counted
    assert 'both "bot.yaml" and "new.zip/bot.yaml"' in problems["again"]
    assert 'both "bot.yaml" and "a/b/c/d/e/bot.yaml"' in problems["deep"]
    assert 'both "1.zip/bot.yaml" and "2.tar.gz/bot.yaml"' in problems["two"]


@pytest.mark.parametrize("file", ["bot.zip", "bot.tar.gz"])
@pytest.mark.parametrize(
    ("files", "links", "cause"),
    [
        ({"../escaped": ""}, [], "lies outside it"),
        ({"/escaped": ""}, [], "lies outside it"),
        ({}, [("link", "../../league.yaml")], "leads outside its archive"),
        ({}, [("link", "/etc")], "leads outside its archive"),
        ({"link/escaped": ""}, [("link", ".")], "both a file and a folder"),
        ({"x" * 300: ""}, [], "too long"),
        ({"zeros": "0" * 5000}, [], "over the limit"),
        (dict.fromkeys(map(str, range(20)), ""), [], "over the limit"),
    ],
)
def test_a_bad_archive_is_its_own_problem(league, entries, monkeypatch, file, files, links, cause):
    monkeypatch.setattr(kinds, "MAX_ENTRY_BYTES", 4000)
    monkeypatch.setattr(kinds, "MAX_FILES", 20)
    pack(entries / "eve" / file, BOT | files, links)
    _, problems = frozen(League.load(league.file))
    assert problems["eve"].startswith("in/eve: ") and cause in problems["eve"]
    assert not list(league.path.parent.rglob("escaped"))


@pytest.mark.parametrize("file", ["bot.zip", "bot.tar.gz"])
def test_an_archive_that_is_cut_short_or_damaged_is_named(league, entries, file):
    pack(path := entries / "eve" / file, BOT)
    data = path.read_bytes()
    for spoilt in data[: len(data) // 2], data[:150] + bytes(40) + data[190:]:
        path.write_bytes(spoilt)
        assert f'"{file}" can\'t be unpacked' in frozen(League.load(league.file))[1]["eve"]


def test_no_chain_of_links_leads_out_of_the_copy(league, entries):
    keys = {"bot.yaml": json.dumps({"command": "./bot.py"})}
    pack(entries / "eve/bot.tar.gz", BOT | keys, [("a/up", ".."), ("out", "a/up/..")])
    with Arena(League.load(league.file)):
        copy = league.working_copy("eve")
        assert (copy / "out").resolve().is_relative_to(copy)
