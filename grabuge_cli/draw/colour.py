"""Printing text that `click.style` has coloured."""

import os
import sys
import textwrap

import click

WIDTH = 79


def show(text: str = "") -> None:
    """Print, in colour only if a terminal is reading and its user hasn't asked for none."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo(text, color=sys.stdout.isatty() and not plain)


def wrapped(text: str, indent: str = "") -> str:
    """A paragraph that fits WIDTH."""
    return textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=indent)


def say(text: str) -> None:
    """Print each line as a paragraph that fits WIDTH."""
    for line in text.split("\n"):
        show(textwrap.fill(line, WIDTH, subsequent_indent="    "))
