"""One HTML file that holds its own styles, script and data, and may load nothing else."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

_HERE = Path(__file__).parent


def render_page(
    template: str, styles: Sequence[str], scripts: Sequence[str], **values: object
) -> bytes:
    """Fill a template. `styles` and `scripts` are files of static/, joined in this order."""
    style, script = _joined(styles), _joined(scripts)
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Only this script and these styles may run, even if some bot's text did get out as markup.
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)};"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = environment.get_template(template).render(
        values, style=Markup(style), script=Markup(script), policy=Markup(policy)
    )
    return page.encode(errors="backslashreplace")


def script_json(value: object) -> Markup:
    """JSON for the inside of a script element, which only a `<` could end."""
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))


def _joined(names: Sequence[str]) -> str:
    return "\n".join((_HERE / "static" / name).read_text(encoding="utf-8") for name in names)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
