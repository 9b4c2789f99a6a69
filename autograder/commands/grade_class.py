"""The steps of `course grade`, in order."""

import os
from collections.abc import Iterable
from pathlib import Path

from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearOutput
from rich.progress import track
from traitlets.utils.importstring import import_item

from autograder.assignment import Assignment
from autograder.authoring.load import load_assignment
from autograder.commands.containment import settle_containment
from autograder.commands.grade_options import Options
from autograder.commands.grade_outputs import hand_back
from autograder.commands.grade_summary import say, summarize
from autograder.gradebook.batch import grade_students, has_code_to_run, out_of_date
from autograder.gradebook.cells import register
from autograder.gradebook.database import held
from autograder.gradebook.enrolment import enrol, known_students, under_known_ids
from autograder.intake.collect import collect, hand_over
from autograder.intake.match_roster import NOT_ON_ROSTER
from autograder.intake.names import fold
from autograder.intake.roster import Student, students_on, with_teams
from autograder.intake.spreadsheet import Sheet, read_sheet
from autograder.intake.submitted import safe_name, students_of
from autograder.outputs import write_output
from autograder.plugins.autograde import SaveMarks, SubmissionExporter
from autograder.plugins.results import FeedbackExporter
from autograder.reports.class_report import class_report
from autograder.reports.marks import Result
from autograder.reports.marks_csv import marks_csv, refuse_other_file, refuse_other_report
from autograder.reports.platforms.upload import find_column
from autograder.reports.read_results import Reader
from autograder.settings import RunTests, open_course
from course_utils.atomic_write import report_write_errors
from course_utils.commands.console import err, out, printable
from course_utils.errors import CourseError

MAX_DEFAULT_JOBS = 8


def grade_class(name: str, options: Options) -> None:
    course, csv = open_course(Path.cwd()), options.csv
    _check_plugins(course)
    assignment = load_assignment(course, name, course.config)
    sheet = read_sheet(options.roster) if options.roster else None
    roster = students_on(sheet) if sheet else []
    roster = with_teams(roster, options.teams) if options.teams else roster
    _refuse_bad_options(options, sheet, course, name)
    with report_write_errors(csv):
        csv.parent.mkdir(parents=True, exist_ok=True)

    with held(course):
        register(course, assignment)
        known = known_students(course)
        roster = under_known_ids(roster, known, course, name)
        ignored = [file for file in _take_in(course, assignment, options, roster, known) if file != csv.name]
        students = students_of(course, name)
        if not students:
            folder = Path(course.submitted_directory).name
            raise CourseError(f"{folder}/ has no <student>/{name}/. Give a folder or a zip.")
        listed = enrol(course, roster)
        _grade(course, assignment, students, options)
        results = _results(course, assignment, students, listed)
        _note_changed_teams(results, roster)

        write_output(Path(course.root), csv, marks_csv(results))
        report = csv.with_suffix(".html")
        write_output(Path(course.root), report, class_report(assignment, results, ignored))
        handed_back = hand_back(course, results, sheet, roster, csv, options.column)
    summarize(results, ignored)
    say([f"marks: {csv}", f"report: {report}", *handed_back])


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


def _refuse_bad_options(options: Options, sheet: Sheet | None, course: CourseDirectory, name: str) -> None:
    path, root = options.path, Path(course.root).resolve()
    submitted = (root / course.submitted_directory).resolve()
    refuse_other_file(options.csv, options.roster, options.teams)
    refuse_other_report(options.csv.with_suffix(".html"))
    if (options.student or options.sent_at) and (not path or path.resolve() == submitted):
        raise CourseError("--student and --sent-at are about a file. Give its path too.")
    if options.column and not (sheet and sheet.platform):
        raise CourseError("--column needs a platform's gradebook export as --roster.")
    if options.column and sheet:
        find_column(sheet, name, options.column)
    if path and not path.exists():
        raise CourseError(f"{path} does not exist.")
    if path and root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the folder or zip with the submissions.")
    if path and path.is_dir() and submitted in path.resolve().parents:
        is_a_version = path.resolve().parent.suffix == ".earlier"
        if not (options.student and (is_a_version or _holder(path, submitted, name))):
            raise CourseError(f"{path} is inside {submitted.name}/, which is nbgrader's. Move it elsewhere.")


def _holder(path: Path, submitted: Path, name: str) -> str:
    """The student whose folder in submitted/ this is, if it is one."""
    folder = path.resolve().parent if path.resolve().name == name else path.resolve()
    return folder.name if folder.parent == submitted and (folder / name).is_dir() else ""


def _take_in(
    course: CourseDirectory,
    assignment: Assignment,
    options: Options,
    roster: list[Student],
    known: list[Student],
) -> list[str]:
    """Returns the names of the files that are nobody's submission."""
    root = Path(course.root).resolve()
    submitted = (root / course.submitted_directory).resolve()
    if options.path and (holder := _holder(options.path, submitted, assignment.name)):
        hand_over(holder, options.student, course, assignment.name, roster, known)
    elif options.path and options.path.resolve() != submitted:
        return collect(options.path, course, assignment, roster, known, options.student, options.sent_at)
    misplaced = [*submitted.glob("[!.]*.*"), *submitted.glob("*/[!.]*.*")]
    return sorted(os.path.relpath(file, root) for file in misplaced if file.is_file())


def _grade(course: CourseDirectory, assignment: Assignment, students: list[str], options: Options) -> None:
    settings = RunTests(config=course.config)
    given = (options.path, options.roster, options.teams, options.csv)
    settings.hide = [
        *settings.hide,
        *(str(path.resolve()) for path in given if path and (path.is_file() or path.is_dir())),
    ]
    if options.require_containment is not None:
        settings.require_containment = options.require_containment
    students = [s for s in students if s not in course.student_id_exclude.split(",")]
    due = students if options.force else out_of_date(course, assignment, students, settings)
    out.print(f"{assignment.name}: {len(due)} to grade, {len(students) - len(due)} unchanged")
    if not due:
        return
    if has_code_to_run(course, assignment, due):
        settle_containment(course, settings, may_ask=options.require_containment is None)
    jobs = options.jobs or min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)
    finished = grade_students(course, assignment, due, settings, jobs)
    for done, student in enumerate(_with_bar(finished, "grading", len(due)), 1):
        if not err.is_terminal:
            err.print(f"{done}/{len(due)} {printable(student)}")


def _results(
    course: CourseDirectory, assignment: Assignment, students: list[str], listed: set[str]
) -> list[Result]:
    everyone = _with_bar(sorted({*students, *listed}), "reading marks")
    results = Reader(course, [assignment], course.config).results(assignment.name, everyone)
    for result in results:
        if listed and result.student not in listed and not any(NOT_ON_ROSTER in n for n in result.remarks):
            result.remarks.append(NOT_ON_ROSTER)
    return results


def _note_changed_teams(results: list[Result], roster: list[Student]) -> None:
    teams = {safe_name(student.id): student.teams for student in roster}
    for result in results:
        own, team = teams.get(result.student), result.receipt.team
        if team and own and fold(team) not in map(fold, own):
            result.remarks.append(f"has the work of {team}, but is now listed in {', '.join(sorted(own))}")


def _with_bar(students: Iterable[str], label: str, total: int | None = None) -> Iterable[str]:
    return track(students, label, total, console=err) if err.is_terminal else students
