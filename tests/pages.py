"""The examples in the documentation, for tests that run them."""

import doctest
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def page_text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def code_blocks(page, language):
    """The text of each fenced block that is marked with `language`."""
    return re.findall(rf"^```{language}\n(.*?)^```$", page_text(page), re.DOTALL | re.MULTILINE)


def run_examples(page):
    """Run a page's `python` blocks, then check its `pycon` blocks. Gives the names defined."""
    names = {"__name__": "example"}
    for block in code_blocks(page, "python"):
        exec(block, names)
    text = "\n".join(code_blocks(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, names, page, page, 0)
    failed, attempted = doctest.DocTestRunner().run(session)
    assert attempted
    assert not failed
    return names
