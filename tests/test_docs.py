"""The examples and commands in the README and the manual run, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.interface import command_line

ROOT = Path(__file__).parents[1]
READMES = [ROOT / "README.md", ROOT / "README.zh-CN.md"]
PAGES = [*READMES, *sorted((ROOT / "docs").rglob("*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    """The `ascot` ones. `make`, `pip` and the GPU's commands have tests of their own."""
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return re.findall(r"^ascot .*", "".join(blocks), re.MULTILINE)


def page_id(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=page_id)
def test_examples_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = tmp_path / "page.py"
    script.write_text("\n".join(python_blocks(page)))
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=page_id)
def test_commands_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    shutil.copy(ROOT / "examples/row_softmax/op.json", tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in commands(page):
        # A wheel on the path stands in for the `pip install` between two commands.
        wheels = os.pathsep.join(map(str, tmp_path.glob("*/dist/*.whl")))
        environment = os.environ | {"PATH": path, "PYTHONPATH": wheels}
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", READMES, ids=page_id)
def test_the_readme_shows_what_the_checker_prints(page):
    (command, *shown) = re.search(r"```console\n\$ (.*?)```", page.read_text(), re.DOTALL)[
        1
    ].splitlines()
    done = subprocess.run(
        [sys.executable, "-m", *command.split()], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 1
    printed = [line.rstrip() for line in done.stdout.replace(f"{ROOT}/", "").splitlines()]
    assert [line for line in shown if line.strip() != "..." and line not in printed] == []
    assert "ScaledAdd sim:ascend910b 8 reference 8 FAILED" in " ".join(done.stdout.split())


def test_both_readmes_have_the_same_commands_figures_and_links():
    def facts(page):
        blocks = re.findall(r"^```.*?^```", page.read_text(), re.MULTILINE | re.DOTALL)
        code = [re.sub(r" +# .*", "", block) for block in blocks]
        numbers = sorted(re.findall(r"\d+(?:\.\d+)?", prose(page)))
        return code, numbers, [link for link in links(page) if link[0] not in READMES]

    assert facts(READMES[0]) == facts(READMES[1])


def prose(page):
    return re.sub(r"^ *```.*?```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each one's file and heading."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_to_files_and_headings(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [f"{f.name}#{a}" for f, a in links(page) if a and a not in anchors(f)] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    pages = {*index.parent.glob("*.md"), *index.parent.glob("operators/*.md")} - {index}
    assert pages - {file for file, _ in links(index)} == set()


def test_each_command_has_a_synopsis_with_just_its_options():
    sections = re.findall(
        r"^## (\w+)\n\n```text\n(.*?)```", (ROOT / "docs/cli.md").read_text(), re.M | re.DOTALL
    )
    documented = {
        f"ascot {command} {flag}"
        for command, synopsis in sections
        for flag in re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", synopsis)
    }
    assert documented == {each for each in command_line() if re.search(r"ascot \w+ -", each)}
