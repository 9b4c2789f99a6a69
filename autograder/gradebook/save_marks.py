"""Put a graded notebook's marks into the gradebook."""

import json
from contextlib import suppress
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import (
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    Notebook,
    SolutionCell,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade
from sqlalchemy import select

from autograder.assignment import Assignment, is_written
from autograder.cells import grade_id, is_test
from autograder.gradebook.database import gradebook
from autograder.gradebook.grader_notes import add_margin, was_marked
from autograder.gradebook.manual_marks import HandMarks, answers_in
from autograder.gradebook.read_marks import select_cells, students_without_answers
from autograder.grading.record import Record
from autograder.intake.submitted import Receipt, autograded, folder_of


def save_marks(course: CourseDirectory, assignment: Assignment, student: str, notebook: NotebookNode) -> None:
    """Save one student's automatic marks in one transaction, and add the marker's notes to the notebook.

    What could not be graded has no automatic mark, and is flagged.
    """
    name, record, folder = assignment.name, Record.of(notebook), folder_of(course, student, assignment.name)
    cells = {grade_id(cell): cell for cell in notebook.cells if is_grade(cell)}
    with gradebook(course) as book, book.db.no_autoflush:
        sent, grades, comments = _rows(book, name, student)
        by_hand = HandMarks.read(book, sent)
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
        sent.flagged = sent.flagged or bool(record.cause or record.doubts or record.flags)
        by_hand.write(book, sent)
        book.db.commit()
    add_margin(notebook, assignment, by_hand, Receipt.read(folder).team)


def _rows(
    book: Gradebook, name: str, student: str
) -> tuple[SubmittedNotebook, dict[str, Grade], dict[str, Comment]]:
    """Return a submission's row and, by cell, its grades and comments. Rows that are missing are added.

    `Gradebook.update_or_create_submission` adds the same rows, with a query for each cell and two commits.
    """
    db = book.db
    cells = db.execute(
        select_cells([name]).add_columns(BaseCell.type, Notebook.id, Notebook.assignment_id)
    ).all()
    *_, notebook_id, assignment_id = cells[0]
    if not db.get(Student, student):
        db.add(Student(id=student))
    submission_id = db.scalar(
        select(SubmittedAssignment.id).filter_by(assignment_id=assignment_id, student_id=student)
    )
    if not submission_id:
        submission_id = new_uuid()
        db.add(SubmittedAssignment(id=submission_id, assignment_id=assignment_id, student_id=student))
    keys = {"assignment_id": submission_id, "notebook_id": notebook_id}
    if not (sent := db.scalar(select(SubmittedNotebook).filter_by(**keys))):
        db.add(sent := SubmittedNotebook(id=new_uuid(), **keys))

    def by_cell(table: Any, without: type[BaseCell]) -> dict[str, Any]:
        names = {row.id: row.cell for row in cells if row.type != without.__name__}
        # With the cells' ids, the query uses nbgrader's only index, and does not scan the table.
        query = select(table).where(table.cell_id.in_(names), table.notebook_id == sent.id)
        stored = {} if sent in db.new else {row.cell_id: row for row in db.scalars(query)}
        added = {
            id_: table(id=new_uuid(), cell_id=id_, notebook_id=sent.id) for id_ in names if id_ not in stored
        }
        db.add_all(added.values())
        return {names[id_]: row for id_, row in (stored | added).items()}

    return sent, by_cell(Grade, without=SolutionCell), by_cell(Comment, without=GradeCell)


def entries(sent: SubmittedNotebook) -> tuple[dict[str, Grade], dict[str, Comment]]:
    """By cell. To ask each entry for its name would cost a query."""
    notebook = sent.notebook
    names = {
        cell.id: cell.name for cell in (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells)
    }
    return {names[g.cell_id]: g for g in sent.grades}, {names[c.cell_id]: c for c in sent.comments}


def note_answers(course: CourseDirectory, assignment: str) -> None:
    """The first release's gradebook does not say what its marks were given for. autograded/ does."""
    with gradebook(course) as book:
        for student in students_without_answers(book, assignment):
            sent = book.find_submission_notebook(assignment, assignment, student)
            by_hand = HandMarks.read(book, sent)
            with suppress(OSError, ValueError, KeyError, TypeError):
                notebook = json.loads(autograded(course, student, assignment).read_bytes())
                by_hand.files, by_hand.answers = Record.of(notebook).files_digest, answers_in(notebook)
                by_hand.write(book, sent)
        book.db.commit()


def _score(cell: NotebookNode, record: Record) -> float | None:
    if record.cause:
        return None
    if is_test(cell):
        return cell.metadata.nbgrader.points if grade_id(cell) in record.passed else 0
    return 0 if is_written(cell) and grade_id(cell) not in record.written else None
