"""One HTML file that holds its own styles, script and data, and says what else it may load."""

import base64
import fcntl
import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grabuge_protocol import GrabugeError

_HERE = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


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
    style, script = _joined(styles), _joined(scripts)
    # Only this script and these styles may run, even if some bot's text did get out as markup.
    allowed = _digest(script) + " 'strict-dynamic'" * loads_scripts
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src {_digest(style)};"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = render_part(
        template, **values, style=Markup(style), script=Markup(script), policy=Markup(policy)
    )
    return page.encode(errors="backslashreplace")


def render_part(template: str, /, **values: object) -> str:
    """Fill a template that is some of a page."""
    return _TEMPLATES.get_template(template).render(values)


def write_page(page: bytes, path: Path) -> None:
    """Replace the file in one step, so that a reader never finds half a page."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with ExitStack() as stack:
            stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
            fcntl.flock(folder, fcntl.LOCK_EX)  # Any other draft is then that of a killed writer.
            stack.callback(_remove_drafts, path)
            draft.write_bytes(page)
            draft.replace(path)
    except OSError as error:
        raise GrabugeError(
            f"can't write {path}: {error.strerror}. The stored games are whole"
        ) from None


def _remove_drafts(page: Path) -> None:
    for draft in page.parent.glob(f".{page.name}.[0-9]*"):
        with suppress(OSError):
            draft.unlink()


def script_json(value: object) -> Markup:
    """JSON for the inside of a script element, which only a `<` could end."""
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))


def _joined(names: Sequence[str]) -> str:
    return "\n".join((_HERE / "static" / name).read_text(encoding="utf-8") for name in names)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
