import codecs
import io
import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.text import printable
from grabuge_protocol.wire.clock import TimeControl
from tests.pages import code_blocks, page_text

TWO = "bots: [random, greedy]\n"
FULL = """\
name: Coupe d'été
players: 6
partners: [[mine, greedy, mine], [sage, sage, sage]]
deals: 1000000000
matches_per_bot: 7
seed: 12345678901234567890123456789012345678901234567890
time: 2+0.05
margin: 0.5
startup: 3
concurrency: 2
sandbox: true
broken: skip
rules: {magazine: 5, discard: one, turn_limit: 99, talk: forfeit}
bots:
  - greedy
  - builtin: book
    name: sage
  - name: mine
    command: python3 "my bot.py" --fast
    cwd: mes bots/é
    build: [make, -j, 2]
    watch: "*.py"
    env: {LEVEL: 007}
    options: {Ponder: on, Ratio: 1.10}
    memory: 2048
"""
SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text):
        Path("cup.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return League.load(Path("cup.yaml"))

    return load


def with_bot(*lines):
    return "bots:\n  - random\n  - " + "\n    ".join(lines) + "\n"


def test_only_bots_is_required(load, tmp_path):
    bots = tuple(BotSpec(name, name, cwd=tmp_path) for name in ("random", "greedy"))
    assert load(TWO) == League(Path("cup.yaml"), "cup", bots)


def test_every_key_is_read(load, tmp_path):
    mine = BotSpec(
        "mine",
        command=("python3", "my bot.py", "--fast"),
        cwd=tmp_path / "mes bots/é",  # which need not exist until the bot is started
        build=("make", "-j", "2"),
        watch=("*.py",),
        env={"LEVEL": "007"},
        options={"Ponder": "on", "Ratio": "1.10"},
        memory=2048,
    )
    builtins = BotSpec("greedy", "greedy", cwd=tmp_path), BotSpec("sage", "book", cwd=tmp_path)
    assert load(FULL) == League(
        Path("cup.yaml"),
        "Coupe d'été",
        (*builtins, mine),
        GameSettings(Rules(6, 5, "one", 99, "forfeit"), TimeControl(2000, 50), 0.5, 3.0),
        partners=(("greedy", "mine", "mine"), ("sage", "sage", "sage")),
        deals=10**9,
        matches_per_bot=7,
        seed=12345678901234567890123456789012345678901234567890,
        concurrency=2,
        sandbox=True,
        broken="skip",
    )


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + FULL.encode(),
        FULL.replace("\n", "\r\n").encode("utf-16"),
        FULL.encode("utf-16-be"),
        FULL.replace("\n", "\r"),
        FULL.replace("\n", " \t\n\n"),
        FULL.rstrip(),
        f"---\n{FULL}...\n",
        f"{FULL}---\n",
        re.sub(r": (\d+|true|0\.5)$", r': "\1"', FULL, flags=re.M),
        re.sub(r"\b[a-z_]+:", lambda key: key[0].upper(), FULL),
        re.sub(r"\b(true|skip|one|forfeit|book|greedy)\b", lambda word: word[0].title(), FULL),
        FULL.replace("turn_limit", "turn-limit").replace("matches_per_bot", "matches per bot"),
        FULL.replace("1000000000", "1_000_000_000").replace("true", "yes"),
        FULL.replace("players: 6", "players:\t6.0"),
        FULL.replace("\n  ", "\n\u00a0\u00a0"),
        FULL.replace(": ", ":\u00a0").replace("- ", "-\u00a0").replace("Coupe ", "Coupe\u00a0"),
    ],
    ids=range(16),
)
def test_the_file_may_be_saved_as_people_save_it(load, saved):
    assert load(saved) == load(FULL)


def test_anchors_and_merge_keys_are_followed_and_own_keys_win(load):
    league = load("""
x-python: &python {command: python3 bot.py, memory: 64}
bots:
  - {<<: *python, name: a, options: &deep {Depth: 9, Noise: 0}}
  - {Memory: 32, <<: [*python, {command: other, cwd: /}], name: b, options: {<<: *deep, Noise: 1}}
""")
    a, b = league.bots
    assert a.command == b.command == ("python3", "bot.py")
    assert (a.memory, b.memory, b.cwd) == (64, 32, Path("/"))
    assert b.options == {"Depth": "9", "Noise": "1"}


@pytest.mark.parametrize(
    "name", ["no", "1.10", "007", "null", "../x", "=1+1", "</script><img src=x onerror=alert(1)>"]
)
def test_a_name_is_kept_as_typed(load, name):
    assert load(with_bot(f"name: {name}", "builtin: book")).bots[1].name == name


@pytest.mark.parametrize(
    "text",
    [
        "coder \U0001f469\u200d\U0001f4bb",
        "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",  # Wales's flag
        "\U0001fae8",  # newer than Python 3.11's Unicode
        "\u0645\u06cc\u200c\u0631\u0648\u0645",  # Persian
    ],
)
def test_emoji_and_joined_letters_are_text(load, text):
    bot = load(with_bot(f"name: {text}", "builtin: book", f"options: {{Tag: {text}}}")).bots[1]
    assert bot.name == printable(bot.name) == bot.options["Tag"] == text


def test_a_wide_space_in_a_name_is_a_space(load):
    assert load(with_bot("name: 山田\u3000太郎", "builtin: book")).bots[1].name == "山田 太郎"


@pytest.mark.parametrize(("typed", "seed"), [("0", 0), ("010", 10), ("0xFF", 255), ("", None)])
def test_seeds(load, typed, seed):
    assert load(f"{TWO}seed: {typed}").seed == seed


def test_a_seed_has_up_to_256_bits(load):
    assert load(f"{TWO}seed: {2**256 - 1}").seed == 2**256 - 1
    with pytest.raises(GrabugeError, match="256 bits"):
        load(f"{TWO}seed: {2**256}")


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("""sh -c 'a && b | c' "x;y" \\>""", ("sh", "-c", "a && b | c", "x;y", ">")),
        ("[echo, '&&', '', no]", ("echo", "&&", "", "no")),
        ("|\n      cc a.c \\\n        -o a", ("cc", "a.c", "-o", "a")),
        ("./bot --depth=3 $HOME", ("./bot", "--depth=3", "$HOME")),
    ],
)
def test_commands_are_split_as_a_shell_would(load, typed, words):
    assert load(with_bot("name: a", f"command: {typed}")).bots[1].command == words


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "the file is empty"),
        ("- book", 1, 'must be "key: value" pairs, not a list'),
        ("deals: 3", 1, "at least two bots"),
        ("\nbots: [book]", 2, "at least two bots"),
        ("bots: book, greedy", 1, "bots must be a list"),
        ("bots:\n\t- book", 2, "a tab is used for indentation"),
        ("bots:\n  - name: a\n\tcommand: b", 3, "a tab is used for indentation"),
        ("bots: [book, greedy\ndeals: 3", 1, "is not closed"),
        (f'{TWO}name: "cup\ndeals: 3\n', 2, "is not closed"),
        (f"{TWO}deals:3\nseed: 1", 2, "a space after the colon"),
        (f"{TWO}name: a: b", 2, "put quotes around"),
        (f"{TWO}bots_from: */bot.yaml", 2, 'starts with "*"'),
        (f"{TWO}name: \x1b[31m", 2, r"control character \x1b"),
        (f"{TWO}---\n{TWO}", 3, "a second YAML document"),
        (f"{TWO}name: !!python/name:os.system x", 2, "tag"),
        (f"{TWO}dealz: 3", 2, 'unknown key "dealz" (did you mean "deals"?)'),
        (f"{TWO}magazine: 3", 2, 'it belongs under "rules"'),
        (f"{TWO}rules:\n  players: 2", 3, 'it belongs outside "rules"'),
        (f"{TWO}deals: 3\nDeals: 4", 3, "given twice, first on line 2"),
        (f"{TWO}players: 3", 2, 'players must be 2, 4, 6 or 8, not "3"'),
        (f"{TWO}deals: 0", 2, "from 1 to 1,000,000,000"),
        (f"{TWO}deals: 1.000", 2, "whole number"),
        (f"{TWO}deals: [3]", 2, "not a list"),
        (f"{TWO}deals: {'9' * 5000}", 2, "whole number"),
        (f"{TWO}seed: -1", 2, "seed must be"),
        (f"{TWO}time: 1:30", 2, "not a time control"),
        (f"{TWO}margin: nan", 2, "number of seconds"),
        (f"{TWO}margin: 0,1", 2, "such as 0.1"),
        (f"{TWO}sandbox: maybe", 2, "true or false"),
        (f"{TWO}rules:\n  talk: never", 3, "talk must be penalty or forfeit"),
        (f"{TWO}partners: all", 2, "mixed, same, or a list"),
        (f"{TWO}partners: [[random, gredy]]", 2, 'did you mean "greedy"?'),
        (f"{TWO}partners: [random, greedy]", 2, "a list of 2, not 1"),
        (f"{TWO}partners: [[random, greedy], [random, random]]", 2, "share no bot"),
        (f"{TWO}partners:\n- [random, greedy]\n- [greedy, random]", 4, "listed twice"),
        (f"{TWO}bots_from: none/*/bot.yaml", 2, "matches no file"),
        (with_bot("gredy"), 3, 'did you mean "greedy"?'),
        (with_bot("random"), 3, 'line 2 is already called "random"'),
        (with_bot("name: RANDOM", "command: x"), 3, 'too much like "RANDOM"'),
        (with_bot("name: mine", "comand: x"), 4, 'bot "mine": unknown key "comand" (did you mean'),
        (with_bot("name: mine", "cmd: x"), 4, 'unknown key "cmd" (did you mean "command"?)'),
        (with_bot("builtin: book", "dir: x"), 4, 'did you mean "cwd"?'),
        (f"{TWO}tc: 10+0.1", 2, 'did you mean "time"?'),
        (f"{TWO}games: 10", 2, 'did you mean "deals"?'),
        (with_bot("name: ran\u200ddom", "command: x"), 3, r'"ran\u200ddom" holds a character'),
        ("bots: [{name: é, command: x}, {name: é\u200d, command: x}]", 1, "too much like"),
        (with_bot("name: a"), 3, 'needs a "command"'),
        (with_bot("command: x"), 3, 'needs a "name"'),
        (with_bot("builtin: book", "command: x"), 4, "not both"),
        (with_bot(r'name: "a\e[2J"', "command: x"), 3, r'"a\x1b[2J" holds a character'),
        (with_bot(r'name: "a\Lb"', "command: x"), 3, r"\u2028"),
        (with_bot(f"name: {'x' * 101}", "command: x"), 3, "limit of 100 characters"),
        (with_bot("name: a", "command: make && ./bot"), 4, 'has "&&", but no shell runs it'),
        (with_bot("name: a", "command: ./bot|tee log"), 4, 'has "|", but no shell runs it'),
        (with_bot("name: a", "command: |\n      make\n      ./bot"), 4, "a second line"),
        (with_bot("name: a", "command: A=1 ./bot"), 4, 'use the key "env"'),
        (with_bot("name: a", "command: ./bot 'x"), 4, "no closing quotation"),
        (with_bot("name: a", r'command: "a\0"'), 4, "not text"),
        (with_bot("builtin: book", "env: [A=1]"), 4, '"key: value" pairs'),
        (with_bot("builtin: book", "env: {A=1}"), 4, 'write "NAME: value"'),
        (with_bot("builtin: book", r'options: {A: "1\nquit"}'), 4, "one line of text"),
        (with_bot("builtin: book", "memory: 1G"), 4, "number of MiB"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_mistake_is_told_with_file_line_and_cause(load, text, line, cause):
    with pytest.raises(GrabugeError) as refusal:
        load(text)
    assert str(refusal.value).startswith(f"cup.yaml:{line}: ")
    assert cause in str(refusal.value)


def test_another_encoding_is_refused_with_the_line(load):
    with pytest.raises(GrabugeError, match=r"cup\.yaml: line 2 .* save the file as UTF-8"):
        load(f"{TWO}name: été".encode("cp1252"))


def bomb(first, use):
    levels = (f"x-{n}: &a{n} {use.format(', '.join([f'*a{n - 1}'] * 9))}" for n in range(1, 12))
    return "\n".join([f"x-0: &a0 {first}", *levels])


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (TWO + "#" * 2**20, "limit of 1,024 KiB"),
        ("bots: " + "[" * 100_000, "limit of 20 levels"),
        (
            "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)),
            "20 levels",
        ),
        (bomb("[x]", "[{}]"), "limit of 100,000 values"),
        (bomb("{a: b}", "{{<<: [{}]}}"), "limit of 100,000 values"),
        (bomb("x" * 500_000, "[{}]"), "10,000,000 characters"),
        ("bots: &loop [*loop]", "no anchor"),
        ("bots:\n" + "".join(f"- {{name: {n}, command: x}}\n" for n in range(501)), "of 500 bots"),
    ],
    ids=range(8),
)
def test_a_monstrous_file_is_refused_with_the_limit(load, text, limit):
    with pytest.raises(GrabugeError, match=limit):
        load(text)


@pytest.mark.parametrize("libyaml", [True, False])
@pytest.mark.parametrize("value", ["!%ed%a0%80 x", r'"\U7fffffff"', r'"\Uffffffff"'])
def test_an_escape_that_is_no_character_is_refused(load, monkeypatch, libyaml, value):
    if not libyaml:
        monkeypatch.delattr(yaml, "CSafeLoader", raising=False)
    with pytest.raises(GrabugeError, match=r"^cup\.yaml:.*(escape|decode)"):
        load(f"{TWO}name: {value}\ndeals: 3")


def test_500_bots_are_allowed(load):
    text = "bots:\n" + "".join(f"- {{name: {n}, command: x}}\n" for n in range(500))
    assert len(load(text).bots) == 500


def test_what_is_not_a_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    for name, cause in (("fifo", "a pipe"), (".", "a folder"), ("none", "No such file")):
        with pytest.raises(GrabugeError, match=cause):
            League.load(tmp_path / name)


def test_paths_start_from_the_files_folder(load, tmp_path, monkeypatch):
    here = load(FULL)
    monkeypatch.chdir(tmp_path.parent)
    assert League.load(Path(tmp_path.name, "cup.yaml")).bots == here.bots


def test_a_dash_reads_standard_input(load, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FULL.encode("utf-16"))))
    assert League.load(Path("-")) == replace(load(FULL), path=None)


def test_the_starter_file_shows_the_true_defaults_and_a_sound_bot(load):
    starter = page_text("arena/grabuge_arena/config/starter.yaml")
    plain = load(starter)
    assert plain == League(Path("cup.yaml"), "cup", plain.bots)
    uncommented = load(re.sub(r"(?m)^( *)# (?=(- |  )?\w+:)", r"\1", starter))
    assert replace(uncommented, name="cup", bots=uncommented.bots[:-1]) == plain
    assert uncommented.bots[-1].options == {"Depth": "3"}


def test_the_manual_has_every_key_and_its_examples_load(load):
    for key in set(re.findall(r"\b([a-z_]+):", FULL)) | {"bots_from"}:
        assert f"| `{key}` |" in page_text("docs/league-file.md")
    examples = [text for text in code_blocks("docs/league-file.md", "yaml") if "bots:" in text]
    assert examples
    for text in examples:
        assert len(load(text).bots) >= 2


PIECES = st.sampled_from(
    [
        *"[]{}:,-?&*!|>'\"#%@`\\~\t\n\0 é\u2028\x85\ufeff",
        *re.findall(r"\w+: ", FULL),
        *(": ", "- ", "\n  ", "<<: ", "&a ", "*a", "---\n", "!!str ", r'"\ud800"', r'"\0"'),
        *("\nbots_from: x", "**", "..", "/", "9" * 400),
    ]
)


def outcome_is_a_league_or_our_error(load, text):
    try:
        assert all(printable(bot.name) == bot.name and bot.argv for bot in load(text).bots)
    except GrabugeError as error:
        assert str(error).startswith("cup.yaml:")
        assert printable(str(error)) == str(error)


@SEEDED
@given(st.binary() | st.text() | st.lists(PIECES, max_size=30).map("".join))
def test_any_text_gives_a_league_or_our_error(load, text):
    outcome_is_a_league_or_our_error(load, text)


@SEEDED
@given(st.lists(st.tuples(st.integers(0, len(FULL)), st.integers(0, 12), PIECES), max_size=3))
def test_any_damage_to_a_file_gives_a_league_or_our_error(load, edits):
    text = FULL
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    outcome_is_a_league_or_our_error(load, text)
