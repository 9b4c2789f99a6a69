"""The steps of `course grade`, in order."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearOutput
from rich.progress import track
from traitlets.utils.importstring import import_item

from autograder.assignment import Assignment
from autograder.authoring.load import load_assignment
from autograder.classroom.batch import NOT_CONTAINED, grade_students, is_current
from autograder.classroom.cells import register
from autograder.classroom.collect import NOT_ON_ROSTER, collect
from autograder.classroom.gradebook import gradebook, kept_open
from autograder.classroom.roster import Student, read_roster
from autograder.classroom.submitted import safe_name, students_of
from autograder.plugins.autograde import SaveMarks, SubmissionExporter
from autograder.plugins.results import FeedbackExporter
from autograder.results.marks import NEEDS_A_LOOK, NOTHING_SENT, Result, read_result
from autograder.results.moodle import write_moodle_zip
from autograder.results.report import class_report
from autograder.results.student_page import write_feedback
from autograder.results.table import marks_csv
from autograder.settings import RunTests, open_course
from course_utils.console import err, out, printable
from course_utils.errors import CourseError
from course_utils.sandbox.launch import CONTAINED
from course_utils.writing import write_whole, writing


def grade_class(
    name: str, path: Path | None, csv: Path, roster_file: Path | None, jobs: int, force: bool
) -> None:
    course = open_course(Path.cwd())
    _check_plugins(course)
    root = Path(course.root).resolve()
    assignment = load_assignment(course, name, course.config)
    roster = read_roster(roster_file) if roster_file else []
    _refuse_bad_paths(path, csv, roster_file, root, (root / course.submitted_directory).resolve())
    with writing(csv):
        csv.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(root / "gradebook.db.lock").acquire(timeout=0)
    except Timeout as error:
        raise CourseError("Another `course grade` is running in this course. Wait for it to end.") from error

    with lock, kept_open(course):
        register(course, assignment)
        ignored = [file for file in _take_in(course, assignment, path, roster) if file != csv.name]
        students = students_of(course, name)
        if not students:
            folder = Path(course.submitted_directory).name
            raise CourseError(f"{folder}/ has no <student>/{name}/. Give a folder or a zip.")
        listed = _enrol(course, roster)
        _grade(course, assignment, students, jobs, force)
        results = _results(course, assignment, students, listed)

        write_whole(csv, marks_csv(results))
        write_whole(report := csv.with_suffix(".html"), class_report(assignment, results, ignored))
        write_feedback(course, results)
        bundle = Path(course.feedback_directory, f"{name}-for-moodle.zip")
        has_bundle = write_moodle_zip(root / bundle, course, name)
    _summarize(results, ignored)
    out.print(f"marks: {csv}\nreport: {report}")
    out.print(f"feedback: {course.feedback_directory}/<student>/{name}/{name}.html")
    if has_bundle:
        out.print(f"for Moodle: {bundle}")


def _check_plugins(course: CourseDirectory) -> None:
    """Formgrader's buttons must give the marks that this command gives."""
    grading, feedback = (kind(course, config=course.config) for kind in (Autograde, GenerateFeedback))
    if not issubclass(grading.exporter_class, SubmissionExporter):
        raise CourseError(
            "nbgrader_config.py does not load the course's plugins. Restore its Autograde lines."
        )
    steps = [*grading.sanitize_preprocessors, *grading.autograde_preprocessors, *feedback.preprocessors]
    used = [import_item(step) if isinstance(step, str) else step for step in steps]
    for converter in (grading, feedback):
        used += [converter.exporter_class, converter.pre_convert_hook, converter.post_convert_hook]
    ours = (None, ClearOutput, RunTests, SaveMarks, SubmissionExporter, FeedbackExporter)
    if others := [getattr(step, "__name__", repr(step)) for step in used if step not in ours]:
        only = "`nbgrader autograde` and `generate_feedback` run"
        err.print(f"warning: only {only} {', '.join(others)}, from nbgrader_config.py.", style="yellow")


def _take_in(
    course: CourseDirectory, assignment: Assignment, path: Path | None, roster: list[Student]
) -> list[str]:
    """Returns the names of the files that are nobody's submission."""
    root = Path(course.root).resolve()
    submitted = (root / course.submitted_directory).resolve()
    if path and path.resolve() != submitted:
        return collect(path, course, assignment, roster)
    misplaced = [*submitted.glob("[!.]*.*"), *submitted.glob("*/[!.]*.*")]
    return sorted(os.path.relpath(file, root) for file in misplaced if file.is_file())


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


def _grade(
    course: CourseDirectory, assignment: Assignment, students: list[str], jobs: int, force: bool
) -> None:
    settings = RunTests(config=course.config)
    students = [s for s in students if s not in course.student_id_exclude.split(",")]
    due = [s for s in students if force or not is_current(course, assignment, s, settings)]
    out.print(f"{assignment.name}: {len(due)} to grade, {len(students) - len(due)} unchanged")
    if not due:
        return
    launcher = settings.launcher(course)
    if launcher.method in CONTAINED:
        out.print(
            f"Students' code is contained ({launcher.method}): no network, no solutions, none of your files."
        )
    else:
        why = "; ".join(launcher.refusals) or "as configured"
        err.print(f"warning: {NOT_CONTAINED} ({why}).", style="yellow")
    finished = grade_students(course, assignment, due, settings, jobs)
    for done, student in enumerate(_with_bar(finished, "grading", len(due)), 1):
        if not err.is_terminal:
            err.print(f"{done}/{len(due)} {printable(student)}")


def _results(
    course: CourseDirectory, assignment: Assignment, students: list[str], listed: set[str]
) -> list[Result]:
    results = []
    for student in _with_bar(sorted({*students, *listed}), "reading marks"):
        with gradebook(course) as book:
            results.append(result := read_result(book, course, assignment, student))
        if listed and student not in listed and not any(NOT_ON_ROSTER in note for note in result.remarks):
            result.remarks.append(NOT_ON_ROSTER)
    return results


def _with_bar(students: Iterable[str], label: str, total: int | None = None) -> Iterable[str]:
    return track(students, label, total, console=err) if err.is_terminal else students


def _summarize(results: list[Result], ignored: list[str]) -> None:
    sent = [result for result in results if result.cause != NOTHING_SENT]
    out.print(", ".join(f"{n} {status}" for status, n in sorted(Counter(r.status for r in sent).items())))
    lines = [f"needs-review: {r.student}: {r.cause}" for r in sent if r.cause]
    lines += [f"{NEEDS_A_LOOK}: {r.student}: {name}: {why}" for r in sent for name, why in r.doubts.items()]
    lines += [f"{r.student}: {note}" for r in sent for note in r.remarks if NOT_ON_ROSTER in note]
    lines += [f"missing: {r.student} {r.name}" for r in results if r.cause == NOTHING_SENT]
    lines += [f"not graded, since it is no student's submission: {name}" for name in ignored]
    for line in lines:
        out.print(printable(" ".join(line.splitlines())))
    if waiting := sum(bool(result.pending) for result in results):
        out.print(f"Written answers to mark in Formgrader: {waiting}. Then run this again.")
