"""The steps of `course grade`, in order."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from rich.progress import track

from autograder import classroom
from autograder.assignment import Assignment, load_assignment
from autograder.autograde import NOT_CONTAINED
from autograder.execute.run import RunTests
from autograder.gradebook import gradebook, kept_open, register
from autograder.intake.collect import NOT_ON_ROSTER, collect
from autograder.intake.roster import Student, read_roster
from autograder.intake.submitted import safe_name, students_of
from autograder.results.export import marks_csv, write_whole
from autograder.results.marks import NOTHING_SENT, Result, read_result
from autograder.results.moodle import write_moodle_zip
from autograder.results.report import class_report
from autograder.sandbox.launch import CONTAINED
from course_utils.console import err, out
from course_utils.errors import CourseError


def grade_class(
    name: str, path: Path | None, csv: Path, roster_file: Path | None, jobs: int, force: bool
) -> None:
    course = classroom.open_course(Path.cwd())
    root = Path(course.root).resolve()
    submitted = (root / course.submitted_directory).resolve()
    assignment = load_assignment(course, name, course.config)
    roster = read_roster(roster_file) if roster_file else []
    _refuse_bad_paths(path, csv, roster_file, root, submitted)
    csv.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(root / "gradebook.db.lock").acquire(timeout=0)
    except Timeout as error:
        raise CourseError("Another `course grade` is running in this course. Wait for it to end.") from error

    with lock, kept_open(course):
        register(course, assignment)
        if path and path.resolve() != submitted:
            ignored = [file for file in collect(path, course, assignment, roster) if file != csv.name]
        else:
            misplaced = [*submitted.glob("[!.]*.*"), *submitted.glob("*/[!.]*.*")]
            ignored = sorted(os.path.relpath(file, root) for file in misplaced if file.is_file())
        students = students_of(course, name)
        if not students:
            raise CourseError(f"{submitted.name}/ has no <student>/{name}/. Give a folder or a zip.")
        listed = _enrol(course, roster)
        due = [s for s in students if force or not classroom.is_current(course, assignment, s)]
        out.print(f"{name}: {len(due)} to grade, {len(students) - len(due)} unchanged")
        if due:
            _run(course, assignment, due, jobs)
        results = []
        for student in _with_bar(sorted({*students, *listed}), "feedback"):
            if student in students:
                classroom.write_feedback(course, assignment, student)
            with gradebook(course) as book:
                results.append(result := read_result(book, course, assignment, student))
            if roster and student not in listed and not any(NOT_ON_ROSTER in note for note in result.remarks):
                result.remarks.append(NOT_ON_ROSTER)
    write_whole(csv, marks_csv(results))
    write_whole(report := csv.with_suffix(".html"), class_report(assignment, results, ignored))
    _summarize(results, ignored)
    out.print(
        f"marks: {csv}\nreport: {report}\nfeedback: {course.feedback_directory}/<student>/{name}/{name}.html"
    )
    bundle = Path(course.feedback_directory, f"{name}-for-moodle.zip")
    if write_moodle_zip(root / bundle, course, name):
        out.print(f"for Moodle: {bundle}")


def _refuse_bad_paths(
    path: Path | None, csv: Path, roster_file: Path | None, root: Path, submitted: Path
) -> None:
    if (
        csv.is_dir()
        or csv.suffix in (".html", ".ipynb", ".zip", ".db")
        or (roster_file and csv.resolve() == roster_file.resolve())
    ):
        raise CourseError(f"--out {csv} should name a CSV file of its own, such as marks.csv.")
    if path and not path.exists():
        raise CourseError(f"{path} does not exist.")
    if path and root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the folder or zip with the submissions.")
    if path and path.is_dir() and submitted in path.resolve().parents:
        raise CourseError(f"{path} is inside {submitted.name}/, which is nbgrader's. Move it elsewhere.")


def _enrol(course: CourseDirectory, roster: list[Student]) -> set[str]:
    with gradebook(course) as book:
        for s in roster:
            details = {"first_name": s.first_name, "last_name": s.last_name, "email": s.email}
            book.update_or_create_student(safe_name(s.id), **{k: v for k, v in details.items() if v})
    return {safe_name(student.id) for student in roster}


def _run(course: CourseDirectory, assignment: Assignment, students: list[str], jobs: int) -> None:
    launcher = RunTests(config=course.config).launcher(course)
    if launcher.method in CONTAINED:
        out.print(
            f"Students' code is contained ({launcher.method}): no network, no solutions, none of your files."
        )
    else:
        err.print(
            f"warning: {NOT_CONTAINED} ({'; '.join(launcher.refusals) or 'as configured'}).", style="yellow"
        )
    classroom.prove_master(course, assignment)
    finished = classroom.autograde(course, assignment, students, jobs)
    for done, student in enumerate(_with_bar(finished, "grading", len(students)), 1):
        if not err.is_terminal:
            err.print(f"{done}/{len(students)} {_printable(student)}")


def _with_bar(students: Iterable[str], label: str, total: int | None = None) -> Iterable[str]:
    return track(students, label, total, console=err) if err.is_terminal else students


def _summarize(results: list[Result], ignored: list[str]) -> None:
    sent = [result for result in results if result.cause != NOTHING_SENT]
    out.print(", ".join(f"{n} {status}" for status, n in sorted(Counter(r.status for r in sent).items())))
    lines = [f"needs-review: {r.student}: {r.cause}" for r in sent if r.cause]
    lines += [f"{r.student}: {note}" for r in sent for note in r.remarks if NOT_ON_ROSTER in note]
    lines += [f"missing: {r.student} {r.name}" for r in results if r.cause == NOTHING_SENT]
    lines += [f"not graded, since it is no student's submission: {name}" for name in ignored]
    for line in lines:
        out.print(_printable(line))
    if waiting := sum(bool(result.pending) for result in results):
        out.print(f"Written answers to mark in Formgrader: {waiting}. Then run this again.")


def _printable(text: str) -> str:
    """A file's name can hold a terminal's control codes, and letters that its encoding lacks."""
    text = text.encode(out.encoding, "replace").decode(out.encoding)
    return "".join(character if character.isprintable() else "?" for character in text)
