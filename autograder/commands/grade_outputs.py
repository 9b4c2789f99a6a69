"""The last step of `course grade`: what goes back to the students and to the platform."""

from collections.abc import Sequence
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.intake.roster import Student
from autograder.intake.spreadsheet import Sheet
from autograder.outputs import keeping_edits, write_output
from autograder.reports.feedback_page import write_feedback
from autograder.reports.marks import Result, number
from autograder.reports.platforms.moodle import numbers_of, write_moodle_zip
from autograder.reports.platforms.upload import NoColumn, filled_in, find_column


def hand_back(
    course: CourseDirectory,
    results: Sequence[Result],
    sheet: Sheet | None,
    roster: Sequence[Student],
    csv: Path,
    column: str,
) -> list[str]:
    """Returns the lines that say what was written."""
    name, off_the_exchange = results[0].assignment.name, write_feedback(course, results)
    lines = [f"feedback: {course.feedback_directory}/<student>/{name}/{name}.html"]
    lines += [f"  send it yourself, since they did not use the exchange: {s}" for s in off_the_exchange]
    bundle = Path(course.feedback_directory, f"{name}-for-moodle.zip")
    if any(map(numbers_of, results)):
        with keeping_edits(Path(course.root), course.root / bundle):
            left_out = write_moodle_zip(course.root / bundle, results) or []
        lines += [f"for Moodle: {bundle}", *(f"  left out: {line}" for line in left_out)]
    if sheet and sheet.platform:
        lines += _upload(Path(course.root), results, sheet, roster, csv, column)
    elif sheet and "lastdownloadedfromthiscourse" in sheet.keys:
        lines.append("no file to upload: Moodle's gradebook export has no maxima. Use the grading worksheet.")
    return lines


def _upload(
    root: Path, results: Sequence[Result], sheet: Sheet, roster: Sequence[Student], csv: Path, wanted: str
) -> list[str]:
    path = csv.with_name(f"{csv.stem}-for-{sheet.platform}.csv")
    if path.resolve() == sheet.path.resolve():
        return [f"no file to upload: it would replace {path}. Use the platform's own file as --roster."]
    try:
        column = find_column(sheet, results[0].assignment.name, wanted)
    except NoColumn as why:
        with keeping_edits(root, path):
            path.unlink(missing_ok=True)  # It would hold an earlier run's marks.
        return [f"no file to upload: {why}"]
    upload = filled_in(sheet, column, roster, results)
    write_output(root, path, upload.text)
    scale = f"out of {number(column.points)}" if column.points else "not scaled, since it gives no maximum"
    summary = f"to upload: {path}, with {upload.filled} of {len(roster)} marks in {column.title}, {scale}"
    return [summary, *(f"  {note}" for note in upload.notes)]
