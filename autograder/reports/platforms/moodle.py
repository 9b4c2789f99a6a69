"""Moodle's grading worksheet, and the feedback pages named for "Upload multiple feedback files in a zip"."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.intake.match_roster import NOT_ON_ROSTER
from autograder.intake.names import fold
from autograder.intake.spreadsheet import Sheet
from autograder.intake.submitted import safe_name
from autograder.reports.feedback_page import feedback_page
from autograder.reports.marks import Result
from autograder.reports.platforms.form import Column, Form
from course_utils.atomic_write import replace_atomically

NO = ("no", "nein", "non", "nao", "nee", "nej", "nei", "nie", "ei", "нет", "いいえ", "否")


def form(sheet: Sheet) -> Form:
    """Every column goes back, since a blank comment would erase Moodle's. A scale takes no number."""
    keys, everything = sheet.keys, range(len(sheet.keys))
    first = sheet.fields(sheet.rows[0][1])
    takes_numbers = "grade" in keys and "scale" not in keys
    columns = [Column(keys.index("grade"), "Grade", first.get("maximumgrade", ""))] if takes_numbers else []
    if "gradecanbechanged" in keys:
        flags = [keys.index("gradecanbechanged")]
    else:
        flags = [
            column.index + step for column in columns for step in (2, 3) if column.index + step < len(keys)
        ]

    def closed(row: list[str], _: Column) -> str:
        return "locked in Moodle" if any(fold(row[i]) in map(fold, NO) for i in flags) else ""

    comments = [keys.index("feedbackcomments")] if "feedbackcomments" in keys else everything[-1:]
    return Form(columns, everything, comments, is_for_one_assignment=True, is_capped=True, closed=closed)


def numbers_of(result: Result) -> list[str]:
    keys = (key.partition(":") for key in result.receipt.senders)
    return [number for platform, _, number in keys if platform == "moodle" and number.isdigit()]


def write_moodle_zip(path: Path, results: Sequence[Result]) -> list[str] | None:
    """Returns a line for each page that is left out; None, and no file, if no work came from Moodle.

    mod/assign/feedback/file/importziplib.php takes the number after the first underscore. It is the one that
    the download had: a participant's or, in an assignment for teams, a group's.
    """
    by_number = defaultdict(list)
    for result in results:
        for number in numbers_of(result):
            by_number[number].append(result)
    if not by_number:
        return None
    left_out = []
    with replace_atomically(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, members in by_number.items():
            name = members[0].receipt.team if len(members) > 1 else members[0].student
            pages = {
                feedback_page(replace(r, student=name, name="") if len(members) > 1 else r) for r in members
            }
            if members[0].receipt.team and any(NOT_ON_ROSTER in note for note in members[0].receipt.notes):
                left_out.append(f"{name}: its members are not known")
            elif len(pages) > 1:
                left_out.append(f"{name}: its members' feedback differs, so send each their own page")
            else:
                folder = f"{safe_name(name).replace('_', ' ')}_{number}_assignsubmission_file_"
                archive.writestr(f"{folder}/feedback.html", pages.pop())
    return left_out
