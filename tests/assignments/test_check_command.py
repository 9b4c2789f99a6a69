import nbformat
import pytest

from course_utils.self_check import run


def test_the_master_passes_as_windows_saves_it(course):
    text = course.master.read_text(encoding="utf-8")
    course.master.write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = course.run("check", course.master)
    assert result.exit_code == 0, result.output
    assert result.output.endswith("3 of 3 exercises pass.\n")


def test_each_mishap_costs_only_its_own_exercise(course):
    course.replace("softmax", "if temperature < 0:", "if temperature < 0")
    course.replace("log_softmax", "    return", "    import os; os._exit(1)\n    return")
    result = course.run("check", course.master)
    assert result.exit_code == 1
    for line in (
        "SyntaxError",
        "softmax: not defined",
        "log_softmax: Stopped: the kernel died",
        "entropy: passes",
    ):
        assert line in result.output


def test_a_blank_is_not_started_and_a_deleted_exercise_still_counts(course):
    notebook = nbformat.read(course.release, 4)
    notebook.cells = [cell for cell in notebook.cells if "entropy" not in cell.id]
    nbformat.write(notebook, course.release)
    result = course.run("check", course.release)
    assert result.exit_code == 1
    assert result.output.startswith("softmax: not started")
    assert "entropy: not defined" in result.output


def test_an_endless_cell_is_stopped(tmp_path):
    errors = run({"loop": "while True: pass", "after": "1 / 0"}, tmp_path, timeout=3)
    assert "endless loop" in errors["loop"][1]
    assert errors["after"][0] == "ZeroDivisionError"


@pytest.mark.parametrize(
    "content", [b"", b"<html>", b"%PDF-\xff", b"[]", b"{}", b'{"nbformat": 4, "metadata": {}, "cells": [{}]}']
)
def test_an_unreadable_file_gets_a_message(course, content):
    course.release.write_bytes(content)
    result = course.run("check", course.release)
    assert result.exit_code == 2
    assert "not a readable notebook" in result.output


def test_a_notebook_without_exercises_or_a_missing_one_is_no_pass(course):
    nbformat.write(nbformat.v4.new_notebook(), course.release)
    assert "none of the course's exercises" in course.run("check", course.release).output
    assert course.run("check", "nowhere.ipynb").exit_code == 2
