"""What scripts may rely on: commands, flags and public Python, as listed in public_surface.yaml.

`python -m tests.public_surface` adds what is new to that file. It never takes anything out.
"""

import inspect
import re
import sys
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path

import click
import yaml

from grabuge_bots.builtin import BUILTINS
from grabuge_bots.training.__main__ import main as trainer
from grabuge_cli import arena, grabuge
from tests.pages import ROOT

LISTING = Path(__file__).with_suffix(".yaml")
HEADER = """\
# Each command or public name, its parameters, and what holds for each. None of it may be dropped.
# `python -m tests.public_surface` adds what is new.
"""
PACKAGES = ("grabuge_protocol", "grabuge_bots", "grabuge_bots.rl", "grabuge_arena")
SPECIAL_METHODS = ("__enter__", "__exit__", "__iter__", "__len__", "__getitem__")


def flag_traits(flag):
    """All that a command line can rely on. A compatible change only adds to it."""
    facts = flag.to_info_dict()
    traits = [] if flag.required else ["optional"]
    if facts.get("is_flag") or facts.get("count"):
        return [*traits, "switch"]
    traits.append("takes a value")
    if flag.multiple or flag.nargs == -1:
        traits.append("repeats")
    traits += [f"choice {choice}" for choice in facts["type"].get("choices", ())]
    if facts["default"] not in (None, ()):
        traits.append(f"default {facts['default']}")
    elif stated := re.search(r"\(default (\S+)\)", facts.get("help") or ""):
        traits.append(f"default {stated[1]}")  # It is applied later, unless a league gives another.
    return traits


def command_surface(name, command):
    """Yields the command and its subcommands, each with its parameters."""
    context = click.Context(command, **command.context_settings)
    flags = command.get_params(context)
    arguments = [flag for flag in flags if isinstance(flag, click.Argument)]
    parameters = {f"argument {n}": flag_traits(flag) for n, flag in enumerate(arguments, 1)}
    for flag in flags:
        if flag not in arguments:
            parameters |= {word: flag_traits(flag) for word in flag.opts + flag.secondary_opts}
    yield name, parameters
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            yield from command_surface(f"{name} {word}", command.get_command(context, word))


def signature_traits(function):
    """All that a call can rely on, by parameter."""
    parameters = {}
    given = [x for x in inspect.signature(function).parameters.values() if x.name != "self"]
    for number, each in enumerate(given, 1):
        traits = [f"position {number}"] if each.kind <= each.VAR_POSITIONAL else []
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            traits.append("keyword")
        if each.default is not each.empty:
            # The fields of a record such as Rules() are listed under its own name, and may grow.
            empty = hasattr(each.default, "_fields") and each.default == type(each.default)()
            default = f"{type(each.default).__name__}()" if empty else repr(each.default)
            traits += ["optional", f"default {default}"]
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind)
        parameters[stars or each.name] = [*traits, "optional"] if stars else traits
    return parameters


def class_surface(name, cls, is_documented):
    """Yields the class, its constructor and its documented members."""
    yield name, {}
    own = [base for base in cls.__mro__ if base.__module__.startswith("grabuge")]
    if issubclass(cls, Exception):
        yield from ((f"{name} subclasses {base.__name__}", {}) for base in cls.__mro__[1:-2])
    elif is_documented(f"{cls.__name__}(") or hasattr(cls, "_fields"):
        yield f"{name}()", signature_traits(cls)
    members = {x for base in own for x in (*vars(base), *inspect.get_annotations(base))}
    if not is_dataclass(cls) and inspect.isfunction(cls.__init__):
        members.update(re.findall(r"self\.(\w+)", inspect.getsource(cls.__init__)))
    for member in sorted(members):
        if member in SPECIAL_METHODS or (not member.startswith("_") and is_documented(member)):
            value = getattr(cls, member, None)
            if inspect.isroutine(value) and callable(value):
                yield f"{name}.{member}()", signature_traits(value)
            else:
                yield f"{name}.{member}", {}


def documented_in(package):
    """Gives a test of whether a word is in the code of a page that imports from the package."""
    pages = [page.read_text(encoding="utf-8") for page in sorted(ROOT.glob("docs/*.md"))]
    manual = "".join(x for x in pages if f"from {package.partition('.')[0]} import" in x)
    code = " ".join(re.findall(r"```.*?```|`.*?`", manual, re.DOTALL))
    words = set(re.findall(r"\w+", code) + re.findall(r"\w+\(", code))
    return words.__contains__


def surface(undocumented=False):
    """The present commands and names, in the form of the listing."""
    found = {}
    for program in (grabuge, arena):
        group = program.main.__self__.group()
        found |= command_surface(group.name, group)
    found["grabuge-bot"] = {"argument 1": [f"choice {name}" for name in BUILTINS]}
    found |= command_surface("python -m grabuge_bots.training", trainer)
    for package in PACKAGES:
        module = import_module(package)
        is_documented = (lambda _: True) if undocumented else documented_in(package)
        for word in getattr(module, "__all__", ()):
            name, value = f"{package}.{word}", getattr(module, word)
            if inspect.isclass(value):
                found |= class_surface(name, value, is_documented)
            elif callable(value):
                found[f"{name}()"] = signature_traits(value)
            else:
                found[name] = {"value": [repr(value)]}
    return found


def missing(wanted, present):
    """A line for each part of the surface `wanted` that `present` lacks."""
    lines = []
    for name, parameters in wanted.items():
        if name not in present:
            lines.append(name)
            continue
        for parameter, traits in parameters.items():
            if parameter not in present[name]:
                lines.append(f"{name} {parameter}")
            else:
                lost = [trait for trait in traits if trait not in present[name][parameter]]
                lines += [f"{name} {parameter}: {trait}" for trait in lost]
    return lines


def breaks(listed, present):
    """A line for each change that can break a script that was written against `listed`."""
    required = [
        f"{name} {parameter} is new and required"
        for name in listed
        for parameter, traits in present.get(name, {}).items()
        if parameter not in listed[name] and "optional" not in traits
    ]
    return [f"{line} is gone" for line in missing(listed, present)] + required


def read_listing():
    return yaml.safe_load(LISTING.read_text(encoding="utf-8"))


def main():
    listed, everything = read_listing(), surface(undocumented=True)
    if broken := breaks(listed, everything):
        sys.exit("\n".join(broken))
    extended = {name: everything[name] for name in sorted({*listed, *surface()})}
    text = yaml.safe_dump(extended, default_flow_style=None, sort_keys=False, width=200)
    LISTING.write_text(HEADER + text, encoding="utf-8")


if __name__ == "__main__":
    main()
