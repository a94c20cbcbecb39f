"""Released commands, flags and Python signatures stay."""

import click
import pytest

from tests.public_surface import (
    breaks,
    command_surface,
    missing,
    read_listing,
    signature_traits,
    surface,
)


def test_nothing_that_is_listed_is_dropped_or_changed():
    assert breaks(read_listing(), surface(undocumented=True)) == []


def test_all_that_is_public_is_listed():
    assert missing(surface(), read_listing()) == [], "run: python -m tests.public_surface"


@pytest.mark.parametrize(
    ("changed", "compatible"),
    [
        (lambda bot, deals=1, seed=None: 0, True),
        (lambda bot=None, deals=1: 0, True),
        (lambda bot: 0, False),
        (lambda bot, deals=2: 0, False),
        (lambda bot, games=1: 0, False),
        (lambda bot, seed=None, deals=1: 0, False),
        (lambda bot, *, deals=1: 0, False),
        (lambda bot, deals=1, *, seed: 0, False),
    ],
)
def test_only_a_change_that_can_break_a_call_counts_as_a_break(changed, compatible):
    listed, present = ({"f()": signature_traits(f)} for f in (lambda bot, deals=1: 0, changed))
    assert (breaks(listed, present) == []) == compatible
    assert listed != present


@pytest.mark.parametrize(
    ("words", "choices", "default", "compatible"),
    [
        (["--format", "-f"], ["json", "csv", "html"], "json", True),
        (["--form"], ["json", "csv"], "json", False),
        (["--format"], ["json"], "json", False),
        (["--format"], ["json", "csv"], "csv", False),
    ],
)
def test_only_a_change_that_can_break_a_command_line_counts(words, choices, default, compatible):
    def export(words, choices, default):
        flag = click.Option(words, type=click.Choice(choices), default=default)
        return dict(command_surface("export", click.Command("export", params=[flag])))

    listed = export(["--format"], ["json", "csv"], "json")
    assert (breaks(listed, export(words, choices, default)) == []) == compatible
