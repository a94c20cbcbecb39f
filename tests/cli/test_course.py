"""A compressed term, in which the teacher types only the commands of docs/course.md."""

import csv
import io
import re
import shlex
import signal
import zipfile
from datetime import datetime
from importlib.resources import files

from grabuge_arena import Results
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import HandIns
from grabuge_bots.starters import STARTERS
from tests.league_folder import until
from tests.pages import page_text
from tests.tools import needs

# The page's league, made small, on a clock that a busy machine can keep.
SMALLER = {
    "deals: 100": "deals: 4\nplayers: 2",
    "time: 2+0.05": "time: 60+1\nstartup: 60",
    "games 2000": "games 4",
    "-m venv": "-m venv --without-pip",
    "course-env/bin/pip install": "true",
}
ADA, ZOE = (f"{name}_7_file" for name in ("Ada Lovelace", "Zoé Durand"))


def starter(language, old="", new=""):
    name = STARTERS[language].source
    text = (files("grabuge_bots.starters") / language / name).read_text()
    assert old in text
    return {name: text.replace(old, new) if old else text}


def zipped(texts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in texts.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return packed.getvalue()


class Term:
    """The page's blocks of commands, and the class's side of things."""

    def __init__(self, league):
        page = page_text("docs/course.md")
        for old, new in SMALLER.items():
            assert old in page
            page = page.replace(old, new)
        self.blocks = re.findall(r"^```\w+\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
        self.league, self.untyped = league, set(self.blocks)
        self.log = HandIns(ResultsFolder(league.path / "course.results"))

    def block(self, word):
        [text] = [text for text in self.blocks if word in text]
        self.untyped.discard(text)
        return text

    def type(self, text, status=0):
        done = self.league.finish(self.league.start("sh", "-ec", text))
        assert done.returncode == status, done.stderr
        return done

    def download(self, work):
        texts = {f"{x}/{name}": text for x in work for name, text in work[x].items()}
        (self.league.path / "download.zip").write_bytes(zipped(texts))
        return self.type(self.block("zipfile"))

    def await_hand_in(self, folder, count):
        until(lambda: len({x.digest for x in self.log.all().get(folder, ())} - {None}) == count)


@needs("bwrap", "cc", "node")
def test_from_a_bulk_download_to_the_sheet_an_appeal_and_the_final(league):
    term, path = Term(league), league.path
    own_idea = starter("python", "position.hand[-1]", "position.hand[__import__('lesson').CARD]")
    work = {f"Student {n}_7_file": starter("javascript" if n else "c") for n in range(2)}
    work[ADA] = own_idea | {"requirements.txt": "no-such-package>=2\n"}
    work[ZOE] = {"work.zip": zipped({f"mine/{x}": f"{y}# twin" for x, y in own_idea.items()})}
    work["Broken_7_file"] = work["Prompt_7_file"] = starter("python")
    work["Wrapper_7_file"] = {"bot.sh": "exec grabuge-bot master"}
    others = [*work.keys() - {ADA, ZOE}, "Late_7_file", "Absent_7_file"]
    roll = "".join(f"{x.replace('7_file', '*')},Bird {n},{n}\n" for n, x in enumerate(others))
    (path / "roll.csv").write_text(term.block("folder,alias") + roll, "utf-8-sig")
    (path / "course.yaml").write_text(term.block("bots_from"))
    term.type(term.block("grabuge new"))
    term.type(term.block("venv"))
    next(path.glob("course-env/lib/*/site-packages")).joinpath("lesson.py").write_text("CARD = 0")
    assert '"no-such-package>=2" (not installed)' in term.download(work).stderr

    with open(said := path / ".said", "w") as file:
        ladder = league.start(*shlex.split(term.block("--follow")), stdout=file, stderr=file)
    until(lambda: "Ctrl-C stops" in said.read_text() or ladder.poll() is not None, 200)
    work["Broken_7_file"] = {"bot.py": "syntax error"}
    work["Prompt_7_file"] = starter("python", '"Stack": 0', '"Stack": 9')
    term.download(work)
    term.await_hand_in("Prompt_7_file", 2)
    deadline = datetime.now()
    grading = re.sub(r"20\d\d-.*00", str(deadline), term.block("> grades.csv"))
    until(lambda: term.log.spans()[-1][1] > deadline.timestamp())
    term.download(work | {"Late_7_file": starter("c")})
    term.await_hand_in("Late_7_file", 1)

    killed = league.start("sh", "-c", f"exec {grading}")
    until(lambda: league.stored("course.results/grading") or killed.poll() is not None, 200)
    killed.kill()
    assert league.finish(killed).returncode == -signal.SIGKILL
    assert f'"{ADA}" plays like "{ZOE}"' in term.type(grading).stderr
    sheet = (path / "grades.csv").read_bytes()
    assert sheet.startswith("\ufeffname,status,".encode())
    rows = {x["name"]: x for x in csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))}
    assert len(rows) == 9 and (rows[ZOE]["alias"], rows[ZOE]["id"]) == ("Héron", "1002")
    unusual = {name: row["status"] for name, row in rows.items() if row["status"] != "ok"}
    assert unusual == {"Broken_7_file": "stale", "Late_7_file": "late", "Absent_*": "no hand-in"}
    assert rows[ADA]["summary"] == rows[ZOE]["summary"] and rows[ADA]["games"] == "8"
    assert rows[ADA]["forfeits"] == "0"
    assert len({row["summary"] for name, row in rows.items() if "Student" in name}) == 1
    assert rows["Student 1_7_file"]["plays_like"] == "starter"
    assert rows["Wrapper_7_file"]["plays_like"] == "master"
    assert rows["Prompt_7_file"]["digest"] != rows["Broken_7_file"]["digest"]

    graded = rows["Broken_7_file"]
    appeal = term.block("appeal").replace("NAME", "Broken_7_file")
    printed = term.type(appeal.replace("DIGEST", graded["digest"])).stdout
    assert (path / "appeal/bot.py").read_text() == starter("python")["bot.py"]
    [again] = csv.DictReader(io.StringIO(printed.partition("\ufeff")[2]))
    assert all(again[key] == graded[key] for key in ("digest", "games", "score", "score_low"))

    until(lambda: (path / "packs/Late_7_file/index.html").exists())
    ladder.send_signal(signal.SIGINT)
    assert ladder.wait() == 130, said.read_text()
    assert "no-such-package" in (path / "packs" / ADA / "index.html").read_text()
    assert "limit of 4 games is reached" in term.type(term.block("--top"), status=1).stdout
    public = b"".join(x.read_bytes() for x in (path / "site").rglob("*") if x.is_file())
    assert b"Falcon" in public and b"Lovelace" not in public
    secret = {x.id.partition("-")[0] for x in Results.open(path / "course.results/grading").games()}
    shown = [x for folder in ("site", "packs") for x in (path / folder).rglob("*") if x.is_file()]
    texts = "".join(f"{x}{x.read_text(errors='replace')}" for x in shown)
    assert Results.open(path / "course.results").games("book")[0].id.partition("-")[0] in texts
    assert not any(match in texts for match in secret)
    assert not term.untyped
