"""Stored versions: that each game matches its own, and seeing, playing and pruning them."""

import json
import os
import random
import shlex
import shutil
import signal
import subprocess

import pytest

from grabuge_arena import Arena, League, Results, sprt
from grabuge_arena.entrants.stored import export_files, find_version, prune_copies
from grabuge_arena.store import copies
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol import GrabugeError
from tests.arena.entrants.projects import files_of, write
from tests.league_folder import ARENA, GRABUGE
from tests.tools import PRIVATE_MOUNTS, needs, needs_mounts

# For each move it reads all its files again, and tells what it finds.
TELLING = """while read -r word first second rest; do
    case $word in
        grabuge) echo grabugeok ;;
        isready) echo readyok ;;
        legal) move=$first ;;
        go) echo info $(cat built data/net link ../common/part); echo "bestmove $second $move" ;;
    esac
done
"""
FILES = {"mine/source": "s0\n", "mine/data/net": "n0\n", "common/part": "p0\n", "far/0": "f0\n"}
KEYS = {"command": "sh bot.sh", "build": "make -s", "include": ["../common"]}


def play(league):
    with Arena(League.load(league.file)) as arena:
        return len(list(arena.play()))


@pytest.fixture
def telling(league):
    rule = {"mine/Makefile": "built: source; cp source built", "mine/bot.yaml": json.dumps(KEYS)}
    write(league.path, {**FILES, **rule, "far/1": "f1\n", "mine/bot.sh": TELLING})
    (league.path / "mine/link").symlink_to("../far/0")
    league.write(["greedy", {"cwd": "mine"}], deals=1, rules={"turn_limit": 2})
    return league


def contents(folder):
    """What a bot in this folder should tell."""
    names = "source", "data/net", "link", "../common/part"
    return " ".join((folder / name).read_text().strip() for name in names)


def meddle(folder, chance):
    """Edit, revert, touch, relink or build, as an author might."""
    path = folder / chance.choice(list(FILES))
    match chance.choice(["edit", "edit", "old edit", "touch", "link", "build"]):
        case "link":
            (folder / "mine/link").unlink()
            (folder / "mine/link").symlink_to(f"../far/{chance.randrange(2)}")
        case "build":
            subprocess.run(["make", "-sB"], cwd=folder / "mine", check=True)
        case "touch":
            os.utime(path, (0, chance.choice([1e9, 4e9])))
        case kind:  # With so few values, many an edit undoes an earlier one.
            status = path.stat()
            path.write_text(f"{path.read_text()[0]}{chance.randrange(2)}\n")
            if kind == "old edit":
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@needs("make")
def test_every_stored_game_matches_its_version(telling, tmp_path, monkeypatch):
    chance, expected, add = random.Random(1), {}, copies.Copies.add
    folder = ResultsFolder(telling.results)

    def add_while_meddling(self, stream):
        meddle(telling.path, chance)
        return add(self, stream)

    for run in range(12):
        for _ in range(chance.randrange(3)):
            meddle(telling.path, chance)
        before, calm = contents(telling.path / "mine"), chance.random() < 0.7
        telling.update(deals=1 + run // 4)
        monkeypatch.setattr(copies.Copies, "add", add if calm else add_while_meddling)
        with Arena(League.load(telling.file)) as arena:
            meddle(telling.path, chance)
            for _ in arena.play():
                meddle(telling.path, chance)
        results = Results.open(telling.file)
        number = results.histories["mine"].current
        snapshot = find_version(folder, "mine", str(number))
        stored = contents(export_files(snapshot, folder.copies, tmp_path / str(run)))
        assert expected.setdefault(number, stored) == stored
        assert stored == before or not calm
        assert len(results.games()) >= 2
        for game in results.games():
            told = {line for reply in results.record(game.id).replies for line in reply.info}
            assert told == {stored}
    assert len(set(expected.values())) > 3


@needs("make")
def test_every_version_can_be_seen_written_out_and_played_until_it_is_pruned(telling):
    league, weights = telling, random.Random(1).randbytes(1 << 20)
    (league.path / "mine/weights").write_bytes(weights)
    for number in range(3):
        write(league.path, {"mine/source": f"s{number}\n"})
        play(league)
    stored = files_of(league.results / "frozen-copies")
    assert [data for _, data in stored.values()].count(weights) == 1
    rows = json.loads(league.arena("history", "--bot", "mine", "--json").stdout)["versions"]
    assert len({row["digest"] for row in rows}) == 3
    assert all(row["handed_in"] <= row["first_played"] for row in rows)
    (league.path / "mine").rename(league.path / "away")
    shutil.rmtree(league.path / "common")
    assert "/mine does not exist" in league.run(status=2).stderr
    league.arena("export", "--bot", "mine", "--version", 2, "--files", "second")
    assert contents(league.path / "second/mine") == "s1 n0 f0 p0"

    def game(bot):
        words = ["game", bot, "greedy", "--league", league.file, "--record", "-"]
        return league.finish(league.start(GRABUGE, *words))

    assert "info s0 n0 f0 p0" in game("mine#1").stdout
    assert 'no version "9" of "mine", which has 1, 2 and 3' in game("mine#9").stderr
    assert "files of 1 version," in league.arena("prune", "--keep", 2).stdout
    assert "have been pruned" in game("mine#1").stderr
    assert "info s1 n0 f0 p0" in game(f"mine#{rows[1]['digest'][:8]}").stdout
    (league.path / "away").rename(league.path / "mine")
    write(league.path, {"common/part": "p0\n", "mine/source": "s0\n"})
    assert (play(league), league.stored()) == (0, 6)


@needs("make")
def test_files_are_not_written_over_a_folder_that_is_in_use(telling):
    play(telling)
    folder = ResultsFolder(telling.results)
    with pytest.raises(GrabugeError, match="is in use"):
        export_files(find_version(folder, "mine", None), folder.copies, telling.path / "far")
    with Arena(League.load(telling.file)), pytest.raises(GrabugeError, match="another run"):
        prune_copies(folder, 1)


@needs("make")
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_a_fault_at_any_write_loses_nothing_and_leaves_no_half_copy(telling, monkeypatch, fault):
    play(telling)
    publish, status, writes = copies.Copies._publish, None, 0

    def failing(self, *arguments):
        if next(lives, None):
            return publish(self, *arguments)
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        with copies.writing(self.path):
            raise OSError(28, "No space left on device")

    while status != 0:
        write(telling.path, {"mine/source": f"s{writes + 1}\n"})
        if not (child := os.fork()):
            try:
                lives, copies.Copies._publish = iter([True] * writes), failing
                with Arena(League.load(telling.file)):
                    os._exit(0)
            except copies.CopyError as error:
                os._exit(2 if "No space left" in str(error) else 1)
            finally:
                os._exit(1)
        status, writes = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), writes + 1
        assert status in (0, -signal.SIGKILL if fault == "kill" else 2)
        with Arena(League.load(telling.file)):
            copy = telling.working_copy("mine") / "mine"
            assert (copy / "built").read_text() == f"s{writes}\n"
        assert not os.listdir(telling.results / "frozen-copies/drafts")
    assert writes > 4 and telling.stored() == 2


@needs("make", "unshare")
@needs_mounts
def test_a_disk_that_fills_within_a_file_keeps_its_games_and_no_part_of_that_file(telling):
    telling.results.mkdir()
    run = f"{shlex.quote(ARENA)} run league.yaml > /dev/null; echo $?"
    script = f"""
        mount -t tmpfs -o size=2m tmpfs league.results || exit
        {run}
        head -c 3000000 /dev/zero > mine/weights; {run}
        find league.results -type f -size +900k
        rm mine/weights; {run}
    """
    outcome = telling.finish(telling.start(*PRIVATE_MOUNTS, "sh", "-c", script))
    assert outcome.stdout.split() == ["0", "2", "0"]
    _, after = outcome.stderr.split("No space left on device. Nothing is lost")
    assert "Every game is stored already" in after and "changed" not in after


@needs("make")
@pytest.mark.parametrize("command", [["game", "mine", "greedy"], ["check", "mine", "--players", 2]])
def test_other_commands_build_and_run_a_copy_too(telling, command):
    write(
        telling.path, {"mine/built": "stale", "mine/bot.sh": "grep -q s0 built && grabuge-bot book"}
    )
    before = files_of(telling.path)
    outcome = telling.finish(telling.start(GRABUGE, *command))
    assert (outcome.returncode, files_of(telling.path)) == (0, before), outcome.stdout


@needs("make")
def test_a_test_that_keeps_no_games_builds_each_version_once_all_the_same(telling, caplog):
    caplog.set_level("INFO")
    test = {"league": telling.file, "max_deals": 1, "raw": True}
    for source, fresh, builds in (
        ("s7", False, 1),
        ("s7", False, 1),
        ("s8", False, 2),
        ("s8", True, 3),
    ):
        write(telling.path, {"mine/source": source})
        assert sprt("mine", "greedy", fresh=fresh, **test).played == 2
        assert caplog.text.count('Building "mine"') == builds


@needs("make")
def test_a_damaged_stored_file_never_plays_and_is_stored_anew(telling):
    play(telling)
    folder = ResultsFolder(telling.results)
    path = folder.copies.file_path(find_version(folder, "mine", "1").files["data/net"].value)
    os.chmod(path, 0o644)
    with open(path, "w") as file:
        file.write("n9\n")
    shutil.rmtree(folder.working_copies)
    with pytest.raises(GrabugeError, match="was damaged: run again"):
        play(telling)
    assert play(telling) == 0
    assert contents(telling.working_copy("mine") / "mine") == "s0 n0 f0 p0"
