import re
import shlex

import pytest

from tests.pages import page_text
from tests.programs import command
from tests.repositories import git
from tests.tools import needs

pytestmark = pytest.mark.slow


@needs("git")
def test_the_tutorials_commands_run_and_print_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    page = page_text("docs/tutorial.md")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
    assert {"sh", "text", "python"} == {language for language, _ in blocks}
    folder, printed, outputs = tmp_path, "", {}
    for language, text in blocks:
        if language == "text":
            # A loaded machine may earn check's note of a slow answer.
            assert set(text.splitlines()) <= set(printed.replace(", with 1 note", "").splitlines())
        elif language == "python":
            source = folder / "bot.py"
            top_of_choose = re.search(r'def choose.*?""".*?"""\n', source.read_text(), re.DOTALL)[0]
            source.write_text(source.read_text().replace(top_of_choose, top_of_choose + text))
        else:
            for words in map(shlex.split, re.sub(r"--deals \d+", "--deals 4", text).splitlines()):
                if words[0] == "cd":
                    folder /= words[1]
                    league = folder / "league.yaml"  # All its bots play, but fewer deals.
                    league.write_text(re.sub(r"deals: \d+", "deals: 2", league.read_text()))
                elif words[0] == "git":
                    git(*words[1:], cwd=folder)
                else:
                    printed = outputs[words[1]] = command(*words, cwd=folder).stdout
    assert all(name in outputs["run"] for name in ("mine", "greedy", "book", "planner"))
    assert "Route missed by mine" in outputs["analyse"]
    assert "options:" in outputs["tune"]
    assert (folder / "league.results/report.html").is_file()
