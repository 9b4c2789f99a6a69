"""Write the files of `course grade`: the CSV, the class report, the feedback pages and the uploads."""

from collections.abc import Sequence
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.commands.grade_options import GradeOptions
from autograder.intake.roster import Student
from autograder.intake.spreadsheet import Sheet
from autograder.outputs import keeping_edits, write_output
from autograder.reports.class_report import render_class_report
from autograder.reports.feedback_page import write_feedback_pages
from autograder.reports.marks_csv import make_marks_csv
from autograder.reports.platforms.moodle_zip import moodle_numbers, write_moodle_zip
from autograder.reports.platforms.upload import NoMarksColumn, fill_in_marks, find_marks_column
from autograder.reports.result import StudentResult, format_number
from course_utils.read_only import delete


def write_outputs(
    course: CourseDirectory,
    results: Sequence[StudentResult],
    ignored_files: Sequence[str],
    sheet: Sheet | None,
    roster: Sequence[Student],
    options: GradeOptions,
) -> list[str]:
    """Write every output, and return the lines that tell the instructor where they are."""
    root, assignment, report = Path(course.root), results[0].assignment, options.csv.with_suffix(".html")
    write_output(root, options.csv, make_marks_csv(results))
    write_output(root, report, render_class_report(assignment, results, ignored_files))
    name, unreachable = assignment.name, write_feedback_pages(course, results)
    lines = [f"marks: {options.csv}", f"report: {report}"]
    lines.append(f"feedback: {course.feedback_directory}/<student>/{name}/{name}.html")
    lines += [f"  send it yourself, since they did not use the exchange: {s}" for s in unreachable]
    if any(map(moodle_numbers, results)):
        moodle_zip = Path(course.feedback_directory, f"{name}-for-moodle.zip")
        with keeping_edits(root, root / moodle_zip):
            left_out = write_moodle_zip(root / moodle_zip, results)
        lines += [f"for Moodle: {moodle_zip}", *(f"  left out: {line}" for line in left_out)]
    if sheet and sheet.platform:
        lines += _write_upload(root, results, sheet, roster, options)
    elif sheet and "lastdownloadedfromthiscourse" in sheet.keys:
        lines.append("no file to upload: Moodle's gradebook export has no maxima. Use the grading worksheet.")
    return lines


def _write_upload(
    root: Path,
    results: Sequence[StudentResult],
    sheet: Sheet,
    roster: Sequence[Student],
    options: GradeOptions,
) -> list[str]:
    """Write the CSV for the platform that exported `sheet`, and return the lines that describe it."""
    path = options.csv.with_name(f"{options.csv.stem}-for-{sheet.platform}.csv")
    if path.resolve() == sheet.path.resolve():
        return [f"no file to upload: it would replace {path}. Use the platform's own file as --roster."]
    try:
        column = find_marks_column(sheet, results[0].assignment.name, options.column)
    except NoMarksColumn as why:
        with keeping_edits(root, path):
            delete(path)  # It would hold an earlier run's marks.
        return [f"no file to upload: {why}"]
    upload = fill_in_marks(sheet, column, roster, results)
    write_output(root, path, upload.text)
    maximum = column.points
    scale = f"out of {format_number(maximum)}" if maximum else "not scaled, since it gives no maximum"
    summary = f"to upload: {path}, with {upload.mark_count} of {len(roster)} marks in {column.title}, {scale}"
    return [summary, *(f"  {note}" for note in upload.notes)]
