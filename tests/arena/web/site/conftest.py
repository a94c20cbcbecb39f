import json
import shutil
from pathlib import Path

import pytest

from tests.arena.web.conftest import engine, tab  # noqa: F401
from tests.arena.web.site.files import play, publish_all
from tests.league_folder import PLAIN, PYTHON, LeagueFolder

MARKUP = "</script><img src=x onerror=alert(1)>"
MARKERS = {"ann": "MK_ann", "..": "MK_dots", MARKUP: "MK_markup", "dan": "MK_dan", "eve": "MK_eve"}


def hand_in(league, folder, name, *arguments, **keys):
    marker, path = MARKERS[name], league.path / folder
    path.mkdir(parents=True, exist_ok=True)
    source = Path(PLAIN).with_name("marked.py").read_text()
    (path / "bot.py").write_text(f"{source}# {marker}-source\n")
    entry = {
        "name": name,
        "command": [*PYTHON, "bot.py", marker, *arguments],
        "build": ["echo", f"{marker}-build"],
        "options": {"Note": f"{marker}-option"},
        "env": {"STATE": str(league.path), "TOKEN": f"{marker}-env"},
    }
    (path / "bot.yaml").write_text(json.dumps(entry | keys))
    return path


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """Hand-ins that mark all their output, after two runs, published. Tests must not change it.

    Two of them forfeit, ann has two versions, dan doesn't build, and eve's entry can't be read.
    """
    league = LeagueFolder(tmp_path_factory.mktemp("course"))
    ann = hand_in(league, "students/ann", "ann")
    hand_in(league, "dots", "..")
    hand_in(league, "markup", MARKUP, "sound")
    hand_in(league, "students/dan", "dan", build=["sh", "-c", "echo MK_dan-build; exit 1"])
    hand_in(league, "students/eve", "eve", **{"MK_eve-key": 1})
    odd = [{"cwd": "dots"}, {"cwd": "markup"}]  # No folder could have their names.
    league.write(odd, bots_from="students/*", broken="skip", deals=1, seed=0x5EED5EED5EED5EED5EED)
    league.update(rules={"magazine": 4})
    play(league)
    shutil.copy(ann / "bot.py", ann / "MK_ann-file.py")
    play(league)
    publish_all(league)
    return league


@pytest.fixture(scope="session")
def _quick_league(tmp_path_factory):
    league = LeagueFolder(tmp_path_factory.mktemp("quick"))
    write_quick(league)
    play(league)
    return league


def write_quick(league, names=("a", "b", "c")):
    bots = {name: [*PYTHON, str(PLAIN), *["last"] * (name == "a")] for name in names}
    league.write(bots, rules={"magazine": 2, "turn_limit": 12})


@pytest.fixture
def played_league(league, _quick_league):
    """Twelve games among the bots a, b and c, of the test's own."""
    write_quick(league)
    shutil.copytree(_quick_league.results, league.results)
    return league
