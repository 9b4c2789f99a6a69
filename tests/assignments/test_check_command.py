"""`course check`, as a student runs it."""

import nbformat
import pytest

from course_utils.execution.sandbox.session import Session


def test_the_master_passes_as_windows_saves_it(course):
    text = course.master.read_text(encoding="utf-8")
    course.master.write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = course.run("check", course.master)
    assert result.exit_code == 0, result.output
    assert result.output.endswith("3 of 3 exercises pass.\n")


def test_each_error_costs_only_its_own_exercise(course):
    course.replace("softmax", "if temperature < 0:", "if temperature < 0")
    course.replace("log_softmax", "    return", "    import os; os._exit(1)\n    return")
    result = course.run("check", course.master)
    assert result.exit_code == 1
    for line in (
        "softmax: Your answer is not valid Python",
        "  SyntaxError in cell 4, line 4",
        "log_softmax: Python crashed or was ended by your code.",
        "entropy: passes",
    ):
        assert line in result.output


def test_a_blank_is_not_started_and_a_deleted_exercise_still_counts(course):
    notebook = nbformat.read(course.release, 4)
    notebook.cells = [cell for cell in notebook.cells if "entropy" not in cell.id]
    nbformat.write(notebook, course.release)
    result = course.run("check", course.release)
    assert result.exit_code == 1
    assert "\nsoftmax: not started" in result.output
    assert "entropy: not defined" in result.output


def test_an_endless_answer_is_stopped(course, monkeypatch):
    def patient_with_the_others(self, asked, request, seconds):
        return wait_for(self, asked, request, seconds if request.get("name") == "entropy" else 120)

    wait_for = Session._wait_for
    monkeypatch.setattr(Session, "_wait_for", patient_with_the_others)
    monkeypatch.setattr("course_utils.commands.check.SLOW_SECONDS", 0)
    course.replace("entropy", "    return", "    while True: pass\n    return")
    result = course.run("check", course.master, "--timeout", 2)
    assert "entropy: Your code was stopped after 2 s. Is there an endless loop?" in result.output
    assert result.output.count("Still running the check of entropy ...") == 1
    assert result.output.endswith("2 of 3 exercises pass.\n")


@pytest.mark.parametrize(
    ("line", "warns"),
    [
        ("import hypothesis", True),  # installed here, and not with the course
        ("from einops import reduce", True),
        ("import helpers", True),
        ("from course_utils.models import load_tokenizer", True),
        ("import scipy.special, sympy, itertools, numpy as np", False),
        ("from course_utils.checks import Probe", False),
    ],
)
def test_an_import_that_grading_lacks_gets_a_warning(course, line, warns):
    mine = student_copy(course, "def entropy", f"{line}\ndef entropy")
    output = course.run("check", mine).output
    assert ("which grading won't have" in output) == warns and "3 of 3" in output


def test_a_file_beside_the_notebook_is_not_there_as_in_grading(course):
    result = course.run(
        "check", student_copy(course, "    return", "    from helpers import AXIS\n    return")
    )
    assert result.exit_code == 1
    assert "No module named 'helpers'" in result.output and "none of your own .py files" in result.output


def student_copy(course, old, new):
    mine = course.root / "mine.ipynb"
    mine.write_bytes(course.master.read_bytes())
    (course.root / "helpers.py").write_text("AXIS = -1")
    course.replace("entropy", old, new, mine)
    return mine


@pytest.mark.parametrize("content", [b"", b"<html>", b"%PDF-\xff", b"[]", b"{}", b'{"cells": ['])
def test_an_unreadable_file_gets_a_message(course, content):
    course.release.write_bytes(content)
    result = course.run("check", course.release)
    assert result.exit_code == 2
    assert "not a readable notebook" in result.output


def test_a_notebook_without_exercises_or_a_missing_one_is_no_pass(course):
    nbformat.write(nbformat.v4.new_notebook(), course.release)
    assert "none of the course's exercises" in course.run("check", course.release).output
    assert course.run("check", "nowhere.ipynb").exit_code == 2
