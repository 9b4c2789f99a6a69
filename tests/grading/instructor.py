"""What an instructor does, in this process and in the current folder."""

from pathlib import Path

from nbgrader.api import Gradebook
from typer.testing import CliRunner

from autograder.cli import app
from tests.grading.samples import rows, write_files


def command(*words, status=0):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def grade(assignment, sent=None, *options, status=0):
    path = [write_files(Path("../sent"), sent)] if sent else []
    return command("grade", assignment, *path, *options, status=status)


def marks():
    return rows(Path("marks.csv"))


def mark_by_hand(assignment, student, cell, score, comment=None):
    """What Formgrader does when a mark or a comment is typed."""
    with Gradebook("sqlite:///gradebook.db") as book:
        entry = book.find_grade(cell, assignment, assignment, student)
        entry.manual_score, entry.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, assignment, assignment, student).manual_comment = comment
        book.db.commit()
