"""The kit's README, guides, notebooks and messages name no file and no command that a student lacks."""

import ast
import posixpath
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from autograder.authoring.kit import write_kit

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# A student's Python has another name on each system, and the last four may not be installed at all.
LACKED_PROGRAM = re.compile(r"(python|pip3?|make|conda|pytest|source) [\w.-]")
PATH = re.compile(r"(?<![\w./<>-])\.?[\w-]+(?:[./][\w-]+)*/?")
# These have messages for instructors: on containing other people's code, and on a folder that has source/.
FOR_INSTRUCTORS = {f"course_utils/execution/sandbox/{name}.py" for name in ("launch", "setup_help")}
FOR_INSTRUCTORS |= {"course_utils/work/misplaced.py"}


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    """Return the kit's files by their paths."""
    write_kit(ROOT, out := tmp_path_factory.mktemp("kit") / "kit.zip")
    with zipfile.ZipFile(out) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def commands():
    """Return the students' commands. The instructor's are added to the same program, so ask a new process."""
    code = "from course_utils.cli import app; print(*(c.callback.__name__ for c in app.registered_commands))"
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()


def strings(source):
    """List the strings in Python code, except the docstrings, which are for those who change the code."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [text for text in constants if isinstance(text, str) and " " in text]


def texts(path, data):
    """List what a student may read of one of the kit's files."""
    if path.endswith(".ipynb"):
        cells = nbformat.reads(data.decode(), 4).cells
        return [text for c in cells for text in (strings(c.source) if c.cell_type == "code" else [c.source])]
    if path.endswith(".py"):
        return strings(data)
    return [data.decode()] if path.endswith(".md") or "/wording/" in path else []


def lacks(text, kit, commands):
    """List the commands and the repository's files that a text names, although the kit has none of them.

    A paragraph may name such files and `course` commands if it says that they are in the repository.
    """
    blocks = [code for language, code in BLOCK.findall(text) if language in ("sh", "bat")]
    lines = [line for code in blocks for line in code.splitlines()]
    typed = lines + re.findall(r"`!?([^`\n]+)`", BLOCK.sub("", text))
    found = [command for command in typed if LACKED_PROGRAM.match(command)]
    # The shells of macOS and Windows pass a pasted comment to the program.
    found += [line for line in lines if "#" in line]
    tops = {path.partition("/")[0] for path in kit} | {"work", ".venv", "my-results"}
    for paragraph in text.split("\n\n"):
        if "repository" in paragraph:
            continue
        named = re.findall(r"(?:^|[`!/\\])course ([a-z]+)", paragraph, re.MULTILINE)
        found += [f"course {name}" for name in named if name not in commands]
        for path in PATH.findall(paragraph.replace("\\", "/")):
            is_path = "/" in path or "." in path or path.endswith("file")
            is_in_kit = any(name.startswith(path) for name in kit) or path.rstrip("/") in tops
            if is_path and not is_in_kit and not path.startswith(("work/", ".venv/")):
                found += [path] if (ROOT / path).exists() else []
    return found


@pytest.mark.slow
def test_the_kit_names_no_file_or_command_that_it_lacks(kit, commands):
    found = {
        (path, name)
        for path, data in kit.items()
        if path not in FOR_INSTRUCTORS
        for text in texts(path, data)
        for name in lacks(text, kit, commands)
    }
    assert not found, "\n".join(map(str, sorted(found)))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Name it as in `make lab PYTHON=python3.13`.", ["make lab PYTHON=python3.13"]),
        ("```sh\npython -m venv .venv\n```", ["python -m venv .venv"]),
        ("```sh\ncourse lab  # open it\n```", ["course lab  # open it"]),
        ("See environment.yml, the Makefile or `source/`.", ["environment.yml", "Makefile", "source/"]),
        ("Run `course build`, and read docs/grading.md.", ["course build", "docs/grading.md"]),
        ("In the repository, `course build` reads `source/`.", []),
        ("Run `course lab`, and read docs/student.md.", []),
    ],
)
def test_such_a_name_is_found(text, names):
    assert lacks(text, {"docs/student.md": b""}, ["lab"]) == names


@pytest.mark.slow
def test_the_links_of_the_readme_and_the_guides_stay_in_the_kit(kit):
    guides = {path: data.decode() for path, data in kit.items() if path.endswith(".md")}
    for path, text in guides.items():
        for link, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", BLOCK.sub("", text)):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
            assert target in kit, (path, link)
            headings = re.findall(r"^#+ (.*)", guides.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in ["", *anchors], (path, link, anchor)


@pytest.mark.slow
def test_the_readme_installs_the_tested_versions_on_each_system(kit):
    readme = kit["README.md"].decode()
    for system in ("Windows", "macOS", "Linux"):
        [section] = re.findall(rf"^### {system}\n(.*?)^#", readme, re.DOTALL | re.MULTILINE)
        [(_, code)] = BLOCK.findall(section)
        check, _, install, start = code.replace("\\", "/").splitlines()
        assert check.split()[-1] in kit
        assert install.endswith("/python -m pip install -c constraints.txt .")
        assert start.endswith("/course lab")
    assert kit["constraints.txt"] == (ROOT / "constraints.txt").read_bytes()
