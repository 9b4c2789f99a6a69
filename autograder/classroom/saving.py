"""Put a graded notebook's marks into the gradebook."""

import json
from contextlib import suppress

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, MissingEntry, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade

from autograder.assignment import Assignment, is_written
from autograder.cells import grade_id, is_test
from autograder.classroom.gradebook import gradebook
from autograder.classroom.hand_marks import HandMarks, answers_in
from autograder.classroom.margin import add_margin, was_marked
from autograder.classroom.submitted import Receipt, autograded, folder_of
from autograder.grading.record import Record


def save_marks(course: CourseDirectory, assignment: Assignment, student: str, notebook: NotebookNode) -> None:
    """What could not be graded has no automatic mark, and is flagged. The notebook gains its margin."""
    name, record, folder = assignment.name, Record.of(notebook), folder_of(course, student, assignment.name)
    cells = {grade_id(cell): cell for cell in notebook.cells if is_grade(cell)}
    with gradebook(course) as book:
        with book.db.no_autoflush:
            book.update_or_create_student(student)
            book.update_or_create_submission(name, student)
        sent = book.find_submission_notebook(name, name, student)
        (grades, comments), by_hand = entries(sent), HandMarks.read(book, sent)
        by_hand.follow(notebook, grades, comments)
        for cell, grade in grades.items():
            grade.auto_score = _score(cells[cell], record)
            if grade.manual_score is None:
                is_unresolved = bool(by_hand.earlier(cell)) and grade.needs_manual_grade
                grade.needs_manual_grade = grade.auto_score is None or is_unresolved
        for cell, comment in comments.items():
            is_blank = cell in cells and is_written(cells[cell]) and cell not in record.written
            said = ["No response."] if is_blank and not record.cause else []
            said += [f"Set aside: {was_marked(old)}. {old.comment}" for old in by_hand.earlier(cell)[-1:]]
            comment.auto_comment = " ".join(said).strip() or None
        sent.flagged = sent.flagged or bool(record.cause or record.doubts)
        by_hand.write(book, sent)
        book.db.commit()
    add_margin(notebook, assignment, by_hand, Receipt.read(folder).team)


def entries(sent: SubmittedNotebook) -> tuple[dict[str, Grade], dict[str, Comment]]:
    """By cell. To ask each entry for its name would cost a query."""
    notebook = sent.notebook
    names = {
        cell.id: cell.name for cell in (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells)
    }
    return {names[g.cell_id]: g for g in sent.grades}, {names[c.cell_id]: c for c in sent.comments}


def note_answers(course: CourseDirectory, assignment: str) -> None:
    """The first release's gradebook does not say what its marks were given for. autograded/ does."""
    with gradebook(course) as book, suppress(MissingEntry):
        for sent in book.notebook_submissions(assignment, assignment):
            if not (by_hand := HandMarks.read(book, sent)).files:
                with suppress(OSError, ValueError, KeyError, TypeError):
                    notebook = json.loads(autograded(course, sent.student.id, assignment).read_bytes())
                    by_hand.files, by_hand.answers = Record.of(notebook).files_digest, answers_in(notebook)
                    by_hand.write(book, sent)
        book.db.commit()


def _score(cell: NotebookNode, record: Record) -> float | None:
    if record.cause:
        return None
    if is_test(cell):
        return cell.metadata.nbgrader.points if grade_id(cell) in record.passed else 0
    return 0 if is_written(cell) and grade_id(cell) not in record.written else None
