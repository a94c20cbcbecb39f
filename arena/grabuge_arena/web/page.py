"""What every page is made with: one HTML file with its styles and script, its data, and axes."""

import base64
import hashlib
import json
import math
import re
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from grabuge_arena.config.dates import iso_date
from grabuge_arena.web.output import only_writer
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import counted

_HERE = Path(__file__).parent


class _CompiledTemplates(FileSystemBytecodeCache):
    """Kept beside Python's own bytecode and, like that, only where the folder can be written."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


_TEMPLATES = Environment(
    # Jinja notices a change to a template. This file's date stands for the settings below.
    bytecode_cache=_CompiledTemplates(
        str(_HERE / "__pycache__"), f"%s.{Path(__file__).stat().st_mtime_ns}.jinja"
    ),
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"counted": counted, "iso_date": iso_date}
_BREAK = re.compile(r"(?<=_)|(?<=\.)(?!\d)")  # where a long name may be wrapped
_TEMPLATES.filters["wrappable"] = lambda name: Markup("<wbr>").join(_BREAK.split(name))


def render_page(
    template: str,
    styles: Sequence[str],
    scripts: Sequence[str],
    /,
    *,
    loads_scripts: bool = False,
    **values: Any,
) -> bytes:
    """Fill a template. `styles` and `scripts` are files of static/, joined in this order.

    With `loads_scripts`, the page's own script may load others.
    """
    (style, style_digest), (script, script_digest) = _joined(*styles), _joined(*scripts)
    # Only this script and these styles may run, even if some bot's text did get out as markup.
    allowed = script_digest + " 'strict-dynamic'" * loads_scripts
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src {style_digest};"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = render_part(template, **values, style=style, script=script, policy=Markup(policy))
    return page.encode(errors="backslashreplace")


def render_part(template: str, /, **values: object) -> Markup:
    """Fill a template that is some of a page."""
    return Markup(_TEMPLATES.get_template(template).render(values))


def write_plots(path: Path, template: str, /, **values: Any) -> None:
    """Write a page that has plots and no script. Raises GrabugeError."""
    write_page(render_page(template, ("page.css", "league.css", "plots.css"), (), **values), path)


def write_page(page: bytes, path: Path) -> None:
    """Replace the file in one step, so that a reader never finds half a page."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with only_writer(path.parent, draft):
            draft.write_bytes(page)
            draft.replace(path)
    except OSError as error:
        raise GrabugeError(
            f"can't write {path}: {error.strerror}. The stored games are whole"
        ) from None


def packed(value: object) -> str:
    """JSON, compressed so that no host has to, in base 64. static/data.js reads it."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()


def data_file(data: str) -> bytes:
    """Packed values, apart by spaces, as a script. A page on a disk may load one, but not fetch."""
    return b'deliver("%s")\n' % data.replace(" ", '","').encode()


@cache
def _joined(*names: str) -> tuple[Markup, str]:
    """The text of these files, and its digest for the policy."""
    text = "\n".join((_HERE / "static" / name).read_text(encoding="utf-8") for name in names)
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Markup(text), f"'sha256-{digest}'"


class Axis:
    """Maps values to percentages of a plot's width, with round ticks."""

    def __init__(self, values: Iterable[float]) -> None:
        known = list(values)
        low, high = min(known), max(known)
        margin = max(high - low, 1.0) * 0.06
        self._low, self._span = low - margin, high - low + 2 * margin
        unit = 10 ** math.floor(math.log10(self._span / 6))
        step = next(unit * size for size in (1, 2, 5, 10) if self._span <= 6 * unit * size)
        numbers = range(math.ceil(self._low / step), math.floor((high + margin) / step) + 1)
        self.ticks: list[float] = [round(number * step, 6) for number in numbers]

    def at(self, value: float, *, upward: bool = False) -> str:
        """The value's place from the left, or with `upward` from the top, as an SVG length."""
        share = (value - self._low) / self._span
        return f"{100 * (1 - share if upward else share):.1f}%"
