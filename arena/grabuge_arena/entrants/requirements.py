"""The lines of a bot's requirements.txt that its Python doesn't meet. Nothing is installed."""

import json
import os
import re
import subprocess
import time
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.store.copies import Copies
from grabuge_arena.store.snapshot import Snapshot
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import decode_file, listed, quoted

_LIST_PACKAGES = """
import importlib.metadata, json, platform
found = [(x.metadata["Name"] or "", x.version) for x in importlib.metadata.distributions()]
print(json.dumps([platform.python_version(), found[::-1]]))
"""
_MOST_BYTES = 256 << 10
_VENDORED = re.compile(r"([^/-]+)-([^/-]+)\.dist-info/METADATA$")


def requirements_warning(snapshot: Snapshot, copies: Copies, search_path: tuple[Path, ...]) -> str:
    """What a bot lacks, if anything. `search_path` is the league's `path`."""
    file = snapshot.files.get("requirements.txt")
    if not (file and file.is_stored and copies.has(file.value)):
        return ""
    if re.search(r"/python[\d.]*$", "".join(snapshot.keys["command"][:1])):
        return ""  # It names an environment of its own, and only the sandbox may run that.
    if len(text := copies.read(file.value, _MOST_BYTES + 1)) > _MOST_BYTES:
        return f"its requirements.txt is over {_MOST_BYTES >> 10} KiB, and isn't checked"
    try:
        lines = re.sub(r"(?m)\\\n|(^|\s)#.*$", " ", decode_file(text)).splitlines()
        python, installed = _environment(search_path, int(time.monotonic() / 10))
    except GrabugeError as error:
        return f"its requirements.txt can't be checked: {error}"
    from packaging.utils import canonicalize_name  # which few runs need

    vendored = filter(None, map(_VENDORED.search, snapshot.files))
    versions = {
        str(canonicalize_name(x)): v for x, v in (*installed, *(x.groups() for x in vendored))
    }
    wanted = filter(None, (re.sub(r"(^|\s)--.*", "", line).strip() for line in lines))
    unmet = [why for line in wanted if (why := _unmet(line, python, versions))]
    if not unmet:
        return ""
    return (
        f"its requirements.txt asks for {listed(unmet, 20)}. Nothing is installed for a bot: it has"
        ' the packages in its folder, and those of the Python that the league\'s "path" gives'
    )


def _unmet(line: str, python: str, versions: Mapping[str, str]) -> str:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    markers = {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    try:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate(markers):
            return ""
        if (version := versions.get(canonicalize_name(wanted.name))) is None:
            return f"{quoted(line)} (not installed)"
        if wanted.specifier.contains(version, prereleases=True):
            return ""
    except ValueError:
        return f"{quoted(line)} (no package's name)"
    return f"{quoted(line)} (the version here is {version})"


@lru_cache(maxsize=1)
def _environment(search_path: tuple[Path, ...], _period: int) -> tuple[str, list[tuple[str, str]]]:
    """The version and the packages of the league's `python3`. No bot has a say in which that is.

    `_period` changes every few seconds, so that a long run sees what is installed meanwhile.
    """
    env = BotSpec("any", search_path=search_path).environment()
    try:
        answer = subprocess.check_output(
            ["python3", "-c", _LIST_PACKAGES], env=env, cwd=os.sep, stdin=subprocess.DEVNULL
        )
        python, installed = json.loads(answer)
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise GrabugeError("python3 doesn't list its packages") from None
    return python, installed
