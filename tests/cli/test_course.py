import csv
import re
import shlex
import signal
from datetime import datetime, timedelta

from grabuge_arena import Results
from tests.arena.web.site.files import replayed
from tests.league_folder import until
from tests.pages import page_text
from tests.tools import needs

# The page's league, made small, on a clock that a busy machine can keep.
SMALLER = {"deals: 100": "deals: 2", "time: 2+0.05": "time: 60+1", "games 2000": "games 8"}


def follow(league, line):
    """Run the ladder until it has played everything, and stop it as a teacher would."""
    said = league.path / ".said"
    with open(said, "w") as file:
        process = league.start(*shlex.split(line), stdout=file, stderr=file)
    until(lambda: "Ctrl-C stops" in said.read_text() or process.poll() is not None)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130, said.read_text()


@needs("bwrap", "cc")
def test_the_commands_take_a_class_from_hand_ins_to_the_final(league):
    tomorrow = f"{datetime.now() + timedelta(days=1):%F}"
    page = re.sub(r"\d{4}-\d\d-\d\d", tomorrow, page_text("docs/course.md"))
    for old, new in SMALLER.items():
        assert old in page
        page = page.replace(old, new)
    results, printed = league.path / "course.results", []
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE):
        if language == "yaml":
            (league.path / "course.yaml").write_text(text)
        elif "--follow" in text:
            follow(league, text)
        else:
            if "GAME" in text:
                text = text.replace("GAME", Results.open(results).games(bot="ben")[0].id)
            done = league.finish(league.start("sh", "-ec", text))
            # A run that had to leave out cleo says so with its status.
            assert done.returncode == text.startswith("grabuge-arena run"), done.stderr
            printed.append(done.stdout)

    for name in "grades.csv", "deadline.csv":
        rows = {x["name"]: x for x in csv.DictReader((league.path / name).read_text().splitlines())}
        assert rows.keys() == {"ada", "ben", "cleo", "greedy", "book"}
        assert (rows["cleo"]["status"], rows["cleo"]["elo"]) == ("absent", "")
        assert (rows["ada"]["status"], rows["ada"]["games"]) == ("ok", "8")
        assert float(rows["ada"]["elo_low"]) < float(rows["ada"]["elo_high"])
    packs = {path.parent.name for path in league.path.glob("packs/*/index.html")}
    assert packs == rows.keys()
    assert "the limit of 8 games is reached" in printed[-1]
    games = {game.id for game in Results.open(results).games()}
    assert len(games) == 28 and replayed(league.path / "site") == games
    assert "new cards" in (league.path / "site/index.html").read_text()
