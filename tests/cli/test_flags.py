"""Arguments that a command must refuse, and not take for something else."""

import pytest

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
