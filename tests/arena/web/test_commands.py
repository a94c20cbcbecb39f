"""`run`, `report` and `replay --html`, as a user runs them."""

import shutil

from tests.arena.web.stores import RECORDS
from tests.programs import command

GAME = RECORDS / "two-players.txt"


def test_run_writes_the_report_and_says_where(played):
    assert f"Report: {played.report}\n" in played.run.stderr
    assert played.report.read_text("utf-8").endswith("</html>")


def test_report_replaces_the_file_whole_and_keeps_the_folder_to_itself(played, tmp_path):
    out = tmp_path / "a-private-folder"
    shutil.copytree(played.report.parent, out)
    with open(out / "report.html", "rb") as reader:
        done = command("grabuge-arena", "report", played.path, "--out", out, "--info")
        assert reader.read() == played.report.read_bytes()
    assert done.stdout == f"{out / 'report.html'}\n"
    text = (out / "report.html").read_text("utf-8")
    assert text.replace(" --out DIR", "") == played.report.read_text("utf-8") != text


def test_a_report_that_cant_be_written_leaves_no_draft(played, tmp_path):
    shutil.copy(played.report.with_name("results.sqlite"), tmp_path)
    (tmp_path / "report.html").mkdir()
    done = command("grabuge-arena", "report", played.path, "--out", tmp_path, status=2)
    assert done.stderr.startswith(f"Error: can't write {tmp_path / 'report.html'}: Is a directory")
    assert list(tmp_path.glob(".report*")) == []


def test_the_next_report_removes_the_draft_of_one_that_was_killed(played, tmp_path):
    shutil.copy(played.report.with_name("results.sqlite"), tmp_path)
    (tmp_path / ".report.html.draft").write_text("<!doctype")
    (tmp_path / ".report.html.swp").write_text("an editor's")
    command("grabuge-arena", "report", played.path, "--out", tmp_path)
    assert [path.name for path in tmp_path.glob(".report*")] == [".report.html.swp"]


def test_report_before_any_run_says_what_to_do(played, tmp_path):
    done = command("grabuge-arena", "report", played.path, "--out", tmp_path, status=2)
    assert "`grabuge-arena run` plays the league" in done.stderr


def test_replay_writes_the_same_page_to_a_file_and_down_a_pipe(tmp_path):
    assert command("grabuge", "replay", GAME, "--html", tmp_path / "game.html").stdout == ""
    piped = command("grabuge", "replay", "-", "--html", "-", typed=GAME.read_text()).stdout
    assert piped == (tmp_path / "game.html").read_text("utf-8")
    assert piped.startswith("<!doctype html>")


def test_replay_loses_no_file_to_a_mistake(tmp_path):
    record = shutil.copy(GAME, tmp_path / "game.txt")
    done = command("grabuge", "replay", record, "--html", record, status=2)
    assert "exists and is not a page" in done.stderr
    command("grabuge", "replay", "-", "--html", record, typed="no record", status=2)
    assert record.read_bytes() == GAME.read_bytes()


def test_replay_refuses_flags_that_the_page_would_ignore():
    done = command("grabuge", "replay", GAME, "--html", "-", "--seat", "1", status=2)
    assert "leave out --wire, --move and --seat" in done.stderr
