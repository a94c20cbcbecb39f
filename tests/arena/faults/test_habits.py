"""Habits from shells and from other match runners. Each message names the real cause."""

import pytest

from grabuge_arena import Arena, League
from grabuge_protocol import GrabugeError
from tests.league_folder import fake
from tests.tools import needs

NOT_EXPANDED = "~ and $NAME are not expanded in"


def enter(league, sandbox=False, **keys):
    league.write({"plain": fake(), "mine": keys}, sandbox=sandbox)
    with Arena(League.load(league.file)):
        pass


def refusal(league, **keys):
    with pytest.raises(GrabugeError) as error:
        enter(league, **keys)
    return str(error.value)


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=needs("bwrap"))])
def test_a_script_without_its_first_line(league, sandbox):
    (league.path / "bare.sh").write_text("exec python3 bot.py\n")
    (league.path / "bare.sh").chmod(0o755)
    assert "has no #! line" in refusal(league, command="./bare.sh", sandbox=sandbox)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"command": "~/run.sh"}, f'{NOT_EXPANDED} "~/run.sh"'),
        ({"command": "sh $HOME/run.sh"}, f'{NOT_EXPANDED} "$HOME/run.sh"'),
        ({"command": "./bot", "build": "${CC} bot.c"}, f'{NOT_EXPANDED} "${{CC}}"'),
        ({"command": "sh bot.sh", "env": {"PATH": "$PATH:/opt"}}, f'{NOT_EXPANDED} its "PATH"'),
        ({"command": "sh bot.sh", "env": {"PATH": "/none"}}, 'the whole PATH with "/none"'),
    ],
)
def test_counting_on_a_shell(league, keys, cause):
    assert cause in refusal(league, **keys)


def test_a_shell_of_its_own_gets_no_note(league):
    assert "note:" not in refusal(league, command="sh -c 'exit $PPID'")


@pytest.mark.parametrize(("declared", "warned"), [(["Net"], True), (["Net", "net"], False)])
def test_an_option_that_is_given_twice(league, caplog, declared, warned):
    declares = (f"start:out=option name {name} type string default" for name in declared)
    enter(league, command=fake(*declares), options={"Net": "a", "net": "b"})
    assert ('option "Net" is given more than once' in caplog.text) == warned


@pytest.mark.parametrize("word", ["grabugeok", "readyok", "bestmove"])
def test_a_reply_behind_other_output_on_its_line(league, word):
    replies = "read x; echo grabugeok; echo readyok; echo bestmove 1 end; cat > /dev/null"
    bot = ["sh", "-c", replies.replace(word, f"nodes 5 {word}")]
    flags = ["--time", "0.2"] if word == "bestmove" else ["--startup", 2]
    said = league.finish(league.start_game(bot, *flags, other=bot)).stderr
    assert f'but "{word}" must start its line' in said
