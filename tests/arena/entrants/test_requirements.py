"""A requirements.txt is checked against the league's Python, and nothing is installed."""

import sys
from pathlib import Path

from tests.league_folder import GRABUGE, PLAIN
from tests.programs import command

WANTED = """\ufeff# for the course
--index-url https://example.org/simple
NumPy >= 1.20  # met
click<1 \\
    --hash=sha256:00
no_such_package[extra]
pywin32; sys_platform == "win32"
Own-Copy==2.0
-r more.txt
"""


def test_check_names_each_line_that_is_not_met(league):
    folder = league.path / "in/ada"
    (folder / "lib/own_copy-2.0.dist-info").mkdir(parents=True)
    (folder / "lib/own_copy-2.0.dist-info/METADATA").touch()
    (folder / "bot.py").write_text(f"import no_such_package\n{PLAIN.read_text()}")
    (folder / "requirements.txt").write_text(WANTED, newline="\r\n")
    league.write(["book"], bots_from="in/*", seed=None, path=[str(Path(sys.executable).parent)])
    said = command(GRABUGE, "check", "ada", "--league", league.file, status=1).stderr
    assert 'asks for "click<1" (the version here is' in said
    assert '"no_such_package[extra]" (not installed) and "-r more.txt"' in said
    assert not any(met in said for met in ("NumPy", "pywin32", "Own-Copy"))
