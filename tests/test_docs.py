import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from annotator.cli.main import main
from tests.support.server import ROOT, Server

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


def test_the_tutorial_works(tmp_path, model):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    (served,) = [block for block in blocks if "until Ctrl-C" in block]
    shutil.copytree(ROOT / "data", tmp_path / "data")
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-c", "".join(block for block in blocks if block != served).replace("llama3.2", "scripted")],
        cwd=tmp_path,
        env={**os.environ, "PATH": search_path, "OLLAMA_HOST": model.url},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "No: this judge cannot stand in" in done.stdout
    assert "The gate's status is 1" in done.stdout
    assert len((tmp_path / "tutorial" / "gold.csv").read_text(encoding="utf-8").splitlines()) == 121
    *_, config = shlex.split(served, comments=True)
    server = Server("start", tmp_path / "tutorial" / config, key_file=None)
    try:
        assert urlopen(f"{server.url}/healthz").status == 200
    finally:
        server.kill()
