"""Read a whole class's marks from the gradebook, in a number of queries that does not grow with the class.

nbgrader's objects would load each student's rows by separate queries, each of which scans a whole table.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from nbgrader import api
from sqlalchemy import Select, func, select

from autograder.gradebook.manual_marks import TABLE, HandMarks


class StoredGrade(NamedTuple):
    auto_score: float | None
    manual_score: float | None
    score: float  # The one that counts, with any extra credit.
    needs_manual_grade: bool


@dataclass
class StoredSubmission:
    """One student's rows for one assignment."""

    student: str
    notebook_id: str
    submission_id: str
    timestamp: datetime | None
    penalty: float | None
    due: datetime | None  # With the student's extension.
    by_hand: HandMarks
    points: dict[str, float] = field(default_factory=dict)  # This and the next two are by cell.
    grades: dict[str, StoredGrade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # Only those that a marker wrote.


def read_submissions(
    book: api.Gradebook, names: Collection[str], only: str = ""
) -> dict[str, dict[str, StoredSubmission]]:
    """Return the submissions to these assignments, by assignment and then by student.

    With `only`, just that student's are read.
    """
    connection = book.db.connection()
    TABLE.create(connection, checkfirst=True)
    cell_names, points = {}, defaultdict[str, dict[str, float]](dict)
    for cell_id, assignment, name, max_score in connection.execute(select_cells(names)):
        cell_names[cell_id] = name
        if max_score is not None:
            points[assignment][name] = max_score

    found: dict[str, dict[str, StoredSubmission]] = {name: {} for name in names}
    by_id, submissions = {}, _submissions(names)
    if only:
        submissions = submissions.where(api.SubmittedAssignment.student_id == only)
    for assignment, due, extension, state, *columns in connection.execute(submissions):
        student, notebook_id, submission_id, timestamp, penalty = columns
        due = due and due + (extension or timedelta())
        by_id[notebook_id] = found[assignment][student] = StoredSubmission(
            student,
            notebook_id,
            submission_id,
            timestamp,
            penalty,
            due,
            HandMarks.parse(state),
            points[assignment],
        )

    grade, comment, notebook_ids = (
        api.Grade,
        api.Comment,
        submissions.with_only_columns(api.SubmittedNotebook.id),
    )
    marks = (grade.auto_score, grade.manual_score, grade.score, grade.needs_manual_grade)
    grades = select(grade.notebook_id, grade.cell_id, *marks).where(grade.notebook_id.in_(notebook_ids))
    for notebook_id, cell_id, *values in connection.execute(grades).all():
        if notebook_id in by_id and cell_id in cell_names:  # Formgrader may have added either meanwhile.
            by_id[notebook_id].grades[cell_names[cell_id]] = StoredGrade(*values)
    comments = select(comment.notebook_id, comment.cell_id, comment.manual_comment)
    comments = comments.where(comment.manual_comment != "", comment.notebook_id.in_(notebook_ids))
    for notebook_id, cell_id, text in connection.execute(comments):
        if notebook_id in by_id and cell_id in cell_names:
            by_id[notebook_id].comments[cell_names[cell_id]] = text
    return found


def students_with_marks(book: api.Gradebook, name: str) -> dict[str, bool]:
    """Return, for each student who has a submission to this assignment, whether it has an automatic mark."""
    TABLE.create(book.db.connection(), checkfirst=True)
    marked = select(api.Grade.notebook_id).where(api.Grade.auto_score.is_not(None))
    columns = (api.SubmittedAssignment.student_id, api.SubmittedNotebook.id.in_(marked))
    return dict(book.db.execute(_submissions([name]).with_only_columns(*columns)).all())


def students_without_answers(book: api.Gradebook, name: str) -> list[str]:
    """Return the students for whom the gradebook does not say which answers their marks were given for."""
    TABLE.create(book.db.connection(), checkfirst=True)
    query = _submissions([name]).with_only_columns(api.SubmittedAssignment.student_id, TABLE.c.state)
    return [student for student, state in book.db.execute(query) if not HandMarks.parse(state).files]


def read_people(book: api.Gradebook) -> dict[str, tuple[str, str]]:
    """Return each student's full name and address, by id. Either may be empty."""
    student = api.Student
    query = select(student.id, student.first_name, student.last_name, student.email)
    return {
        id_: (f"{first or ''} {last or ''}".strip(), email or "")
        for id_, first, last, email in book.db.execute(query.order_by(student.last_name, student.first_name))
    }


def select_cells(names: Collection[str]) -> Select:
    """Build a query for these assignments' cells: id, assignment, name, and points or None."""
    cell, graded, task = api.BaseCell, api.GradeCell.__table__, api.TaskCell.__table__
    return (
        select(
            cell.id,
            api.Assignment.name,
            cell.name.label("cell"),
            func.coalesce(graded.c.max_score, task.c.max_score),
        )
        .select_from(cell)
        .join(api.Notebook, api.Notebook.id == cell.notebook_id)
        .join(api.Assignment, api.Assignment.id == api.Notebook.assignment_id)
        .outerjoin(graded, graded.c.id == cell.id)
        .outerjoin(task, task.c.id == cell.id)
        .where(api.Assignment.name.in_(names), api.Notebook.name == api.Assignment.name)
    )


def _submissions(names: Collection[str]) -> Select:
    sent, submission, assignment = api.SubmittedNotebook, api.SubmittedAssignment, api.Assignment
    return (
        select(
            assignment.name, assignment.duedate, submission.extension, TABLE.c.state, submission.student_id
        )
        .add_columns(sent.id, submission.id, submission.timestamp, sent.late_submission_penalty)
        .select_from(sent)
        .join(api.Notebook, api.Notebook.id == sent.notebook_id)
        .join(submission, submission.id == sent.assignment_id)
        .join(assignment, assignment.id == submission.assignment_id)
        .outerjoin(TABLE, TABLE.c.notebook_id == sent.id)
        .where(assignment.name.in_(names), api.Notebook.name == assignment.name)
    )
