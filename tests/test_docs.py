import re

import pytest

from annotator.cli.main import main
from tests.support.server import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert [name for name in main.commands if f"`annotator {name} " not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_smallest_config_works(task):
    manual = (ROOT / "docs" / "config.md").read_text(encoding="utf-8")
    task.path.write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    task.write_items([{"id": 1, "question": "?", "answer": "!"}])
    assert task.json("validate") == {"tasks": {"task": {"items": 1, "schemes": ["correctness"]}}, "warnings": []}
