"""Arguments that a command must refuse, and not take for something else."""

import pytest

from grabuge_arena import League, sprt
from grabuge_protocol import GrabugeError
from tests.programs import command


@pytest.mark.parametrize(
    "words",
    [
        "grabuge game greedy greedy --record",
        "grabuge new python",
        "grabuge-arena init",
        "grabuge-arena plan",
        "grabuge-arena sprt book greedy --out",
    ],
)
def test_an_empty_path_is_refused(words, tmp_path):
    assert "the path is empty" in command(*words.split(), "", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_script_that_asks_for_forfeits_as_csv_is_not_given_text():
    asked = ["standings", "-", "--forfeits", "--format", "csv"]
    done = command("grabuge-arena", *asked, typed="bots: [book, greedy]", status=2)
    assert "--forfeits prints text or JSON" in done.stderr


@pytest.mark.parametrize(
    ("key", "value"),
    [("startup", 0), ("seed", 2**300), ("margin", float("nan")), ("players", 3), ("time", "x")],
)
def test_a_file_a_flag_and_a_keyword_refuse_a_value_in_the_same_words(key, value):
    with pytest.raises(GrabugeError) as as_keyword:
        sprt("book", "greedy", **{key: value})
    with pytest.raises(GrabugeError) as in_file:
        League.from_dict({"bots": ["book", "greedy"], key: value})
    as_flag = command("grabuge-arena", "sprt", "book", "greedy", f"--{key}={value}", status=2)
    assert str(as_keyword.value).startswith(key)
    assert str(as_keyword.value) in str(in_file.value)
    assert str(as_keyword.value) in as_flag.stderr
