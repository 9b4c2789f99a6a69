"""The gradebook's students: who is known already, and under which id."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from autograder.gradebook.database import gradebook
from autograder.gradebook.read_marks import read_people
from autograder.intake.roster import Student, student_from
from autograder.intake.submitted import (
    Receipt,
    earlier_folder,
    folder_of,
    receipt_path,
    safe_name,
    students_of,
)


def known_students(course: CourseDirectory) -> list[Student]:
    """One who never was on a roster has their id for a name."""
    with gradebook(course) as book:
        people = read_people(book)
    return [
        student_from({"id": id_, "name": name or id_, "email": email})
        for id_, (name, email) in people.items()
    ]


def under_known_ids(
    roster: Sequence[Student], known: Sequence[Student], course: CourseDirectory, assignment: str
) -> list[Student]:
    """The exchange knows a student by their login, and a Moodle worksheet may have no id but an address."""
    listed = {safe_name(student.id) for student in roster}
    logins = {
        student.casefold(): student
        for student in students_of(course, assignment)
        if student not in listed and not Receipt.read(folder_of(course, student, assignment)).senders
    }
    by_address = {s.email.casefold(): s.id for s in known if s.email and s.id not in listed}

    def known_id(student: Student) -> str:
        ids = {logins[handle] for handle in student.handles & logins.keys()}
        if student.id == student.email and student.email.casefold() in by_address:
            ids.add(by_address[student.email.casefold()])
        is_new = not folder_of(course, safe_name(student.id), assignment).is_dir()
        return ids.pop() if len(ids) == 1 and is_new else student.id

    ids = [known_id(student) for student in roster]
    return [replace(s, id=id_) if ids.count(id_) == 1 else s for s, id_ in zip(roster, ids, strict=True)]


def enrol(course: CourseDirectory, roster: Sequence[Student]) -> set[str]:
    """Add the roster's students to the gradebook, or update them. Returns their ids."""
    with gradebook(course) as book:
        rows = {row.id: row for row in book.students} if roster else {}
        for student in roster:
            if (id_ := safe_name(student.id)) not in rows:
                rows[id_] = api.Student(id=id_)
                book.db.add(rows[id_])
            for detail in ("first_name", "last_name", "email"):
                if value := getattr(student, detail):
                    setattr(rows[id_], detail, value)
        book.db.commit()
    return {safe_name(student.id) for student in roster}


def rename_student(course: CourseDirectory, assignment: str, old: str, new: str) -> None:
    """Move one submission, with its versions, marks and comments, to another id."""
    before, after = folder_of(course, old, assignment), folder_of(course, new, assignment)
    if after.exists() or not before.exists():
        return
    with gradebook(course) as book:
        if submission := next((s for s in book.student_submissions(old) if s.name == assignment), None):
            submission.student = book.update_or_create_student(new)
            book.db.commit()
            if not book.student_submissions(old):
                book.remove_student(old)
    steps = (course.feedback_directory, course.autograded_directory)
    moves = [[Path(course.format_path(step, id_, assignment)) for id_ in (old, new)] for step in steps]
    moves += [[place(before), place(after)] for place in (earlier_folder, receipt_path, Path)]
    for source, target in moves:
        if source.exists() and not target.exists():
            target.parent.mkdir(exist_ok=True)
            source.rename(target)
