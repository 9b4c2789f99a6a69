import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from autograder.authoring.lint import resembled_marker

ROOT = Path(__file__).parents[2]


def test_the_committed_release_is_current(course, monkeypatch):
    monkeypatch.chdir(ROOT)
    result = course.run("build", "--check")
    assert result.exit_code == 0, result.output


def test_check_reports_drift_and_writes_nothing(course):
    course.replace("entropy", "Entropy in nats", "Entropy")
    stray = course.release.with_name("notes.txt")
    stray.write_text("x")
    before = {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()}
    result = course.run("build", "--check")
    assert result.exit_code == 1
    assert "changed: release/04_softmax/04_softmax.ipynb" in result.output
    assert "stray: release/04_softmax/notes.txt" in result.output
    assert before == {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()}

    assert course.run("build").exit_code == 0
    assert not stray.exists()
    assert course.run("build", "--check").exit_code == 0


@pytest.mark.parametrize("command", ["course", "nbgrader"])
def test_nothing_private_is_released(course, command):
    expected = course.release.read_text(encoding="utf-8")
    course.release.unlink()
    course.master.with_name("solutions.txt").write_text("SECRET")
    (course.master.parent / "drafts").mkdir()
    (course.master.parent / "drafts/old.py").write_text("SECRET")
    output = nbformat.v4.new_output("stream", text="SECRET")
    course.edit("softmax", lambda cell: cell.update(outputs=[output], execution_count=3))
    course.edit("softmax", lambda cell: cell.metadata.update(execution={"shell.execute_reply": "SECRET"}))
    course.edit("written", lambda cell: cell.update(attachments={"answer.png": {"image/png": "SECRET"}}))
    notebook = nbformat.read(course.master, 4)
    notebook.metadata.widgets = {"state": "SECRET"}
    nbformat.write(notebook, course.master)

    if command == "course":
        course.master.with_name("04_softmax-Copy1.ipynb").write_bytes(course.master.read_bytes())
        assert course.run("build").exit_code == 0
    else:
        subprocess.run([sys.executable, "-m", "nbgrader", "generate_assignment", "04_softmax"], check=True)
    assert list(course.release.parent.iterdir()) == [course.release]
    assert course.release.read_text(encoding="utf-8") == expected


@pytest.mark.parametrize(
    ("cell", "old", "new", "message"),
    [
        ("entropy-zeros", "BEGIN HIDDEN TESTS", "BEGIN HIDEN TESTS", "mistyped BEGIN HIDDEN TESTS"),
        ("entropy-zeros", " HIDDEN TESTS", " HIDDEN TEST", "mistyped BEGIN HIDDEN TESTS"),
        ("entropy-zeros", "### END HIDDEN TESTS", "", "has no END HIDDEN TESTS"),
        ("entropy-zeros", "### BEGIN HIDDEN TESTS", "", "has no BEGIN HIDDEN TESTS"),
        ("entropy-zeros", "HIDDEN TESTS", "SOLUTION", "does not belong in this kind of cell"),
        ("entropy-zeros", "for values", "for for values", "syntax error"),
        ("entropy", "### END SOLUTION", "", "has no END SOLUTION"),
        ("entropy", "END SOLUTION", "BEGIN SOLUTION", "comes before SOLUTION has ended"),
        ("entropy", "### END SOLUTION", "pass ### END SOLUTION", "a line of its own"),
        ("entropy", " SOLUTION", "_SOLUTION", "mistyped BEGIN SOLUTION"),
        ("entropy", "def entropy", "def shannon", "must be the name of the function"),
        ("written", "BEGIN SOLUTION", "Begin Solution", "mistyped BEGIN SOLUTION"),
    ],
)
def test_a_faulty_cell_is_refused_by_name(course, cell, old, new, message):
    before = course.release.read_bytes()
    course.replace(cell, old, new)
    result = course.run("build")
    assert result.exit_code == 2
    assert any(
        all(part in line for part in ("04_softmax.ipynb", f"({cell})", message))
        for line in result.output.splitlines()
    )
    assert course.release.read_bytes() == before


@pytest.mark.parametrize(
    "body",
    [
        "entropy(torch.ones(1)) == 0",
        "probe(torch.ones(1)).result.allclose(torch.zeros(1))",
        "# assert entropy(torch.ones(1)) == 0",
        "assert True",
        "assert (entropy(torch.ones(1)) == 0, 'always true')",
        "def test():\n    assert entropy(torch.ones(1)) == 0",
    ],
)
def test_a_test_that_cannot_fail_is_refused(course, body):
    course.edit(
        "entropy-zeros",
        lambda cell: cell.update(source=f"### BEGIN HIDDEN TESTS\n{body}\n### END HIDDEN TESTS"),
    )
    assert "(entropy-zeros): this test asserts nothing" in course.run("build").output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda cell: cell.metadata.nbgrader.update(grade_id="entropy-formula"), "duplicate id"),
        (lambda cell: cell.update(id="entropy-formula"), "duplicate id"),
        (lambda cell: cell.metadata.nbgrader.update(grade_id="entorpy-zeros"), "no answer cell"),
        (lambda cell: cell.metadata.nbgrader.pop("points"), "does not have points"),
        (lambda cell: cell.metadata.pop("nbgrader"), "does not belong in this kind of cell"),
    ],
)
def test_faulty_metadata_is_refused(course, change, message):
    course.edit("entropy-zeros", change)
    result = course.run("build")
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.slow
def test_plain_nbgrader_refuses_a_mistyped_marker_too(course):
    course.replace("entropy-zeros", " HIDDEN TESTS", " HIDEN TESTS")
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "04_softmax"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "(entropy-zeros)" in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        "### begin hidden tests",
        "## START HIDDEN TESTS",
        "### BEGIN HIDDEN",
        "#BEGINSOLUTION",
        "# BEGIN  SOLUTION",
    ],
)
def test_near_misses_are_seen(line):
    assert resembled_marker(line, "code").startswith("BEGIN")


@pytest.mark.parametrize(
    "line", ["# Hidden tests", "# the solution", "# end of the loop", "begin = solution"]
)
def test_ordinary_lines_are_not_markers(line):
    assert resembled_marker(line, "code") is None
