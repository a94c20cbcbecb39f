"""The key `roster`."""

import pytest

from grabuge_arena import League
from grabuge_protocol import GrabugeError

ROLL = "folder,alias,id\nAda_*,Falcon,007\nZoé_*,Héron,008\nCleo_*,,009\n"


@pytest.fixture
def load(tmp_path):
    for name in "Ada_11_file", "Zoe\u0301_12_file", "Guest_13_file":
        (tmp_path / "in" / name).mkdir(parents=True)
        (tmp_path / "in" / name / "bot.yaml").write_text("command: sh bot.sh")

    def load(roll):
        (tmp_path / "roll.csv").write_bytes(roll if isinstance(roll, bytes) else roll.encode())
        keys = {"bots": ["book"], "bots_from": "in/*", "roster": "roll.csv"}
        return League.from_dict(keys, tmp_path)

    return load


@pytest.mark.parametrize(
    "roll",
    [
        ROLL,
        ROLL.replace("\n", "\r\n").encode("utf-8-sig"),
        ROLL.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + ROLL.replace(",", ";") + ";;\n",
        "Class of 2027,,\n,,\n" + ROLL.replace("folder,alias", '"Folder", Alias'),
    ],
)
def test_a_roll_as_spreadsheets_save_it_gives_the_aliases(load, roll):
    league = load(roll)
    assert sorted(league.labels.values()) == ["Falcon", "Héron", "book"]
    assert [student.columns["id"] for student in league.roster.students] == ["007", "008", "009"]
    assert any("Guest_13_file" in text for text in league.private_warnings)


@pytest.mark.parametrize(
    ("roll", "cause"),
    [
        ("folder\n*_file", "ambiguous"),
        ("folder\nAda_*\nA*", "ambiguous"),
        ("folder,alias\nAda_*,Book", "already names a bot"),
        ("folder,alias\nAda_*,X\nCleo_*,x", "already names the student of roll.csv:2"),
        ("folder,Name\nAda_*,Ada", 'rename this one, as in "student Name"'),
        ("surname\nLovelace", 'must be "folder"'),
        ("folder,id\n", "1 to 500 students"),
        (ROLL.encode("cp1252"), "save the file as UTF-8"),
    ],
)
def test_a_doubtful_roll_is_refused_with_the_cause(load, roll, cause):
    with pytest.raises(GrabugeError, match=cause):
        load(roll)
