"""Pack the feedback pages for Moodle's "Upload multiple feedback files in a zip"."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.intake.match_roster import NOT_ON_ROSTER
from autograder.intake.safe_names import safe_name
from autograder.reports.feedback_page import render_feedback_page
from autograder.reports.result import StudentResult
from course_utils.atomic_write import replace_atomically


def moodle_numbers(result: StudentResult) -> list[str]:
    """Return the numbers that Moodle's download gave to this work: a participant's, or a group's."""
    keys = (key.partition(":") for key in result.intake.senders)
    return [number for platform, _, number in keys if platform == "moodle" and number.isdigit()]


def write_moodle_zip(path: Path, results: Sequence[StudentResult]) -> list[str]:
    """Write the zip, with one page for each student or team. Return a message for each page left out."""
    by_number, left_out = defaultdict(list), []
    for result in results:
        for number in moodle_numbers(result):
            by_number[number].append(result)
    with replace_atomically(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, members in by_number.items():
            intake, name = members[0].intake, members[0].student
            if len(members) > 1:
                name, members = intake.team, [replace(one, student=intake.team, name="") for one in members]
            pages = set(map(render_feedback_page, members))
            if intake.team and any(NOT_ON_ROSTER in note for note in intake.notes):
                left_out.append(f"{name}: its members are not known")
            elif len(pages) > 1:
                left_out.append(f"{name}: its members' feedback differs, so send each their own page")
            else:
                # Moodle (mod/assign/feedback/file/importziplib.php) reads the number after the first "_".
                folder = f"{safe_name(name).replace('_', ' ')}_{number}_assignsubmission_file_"
                archive.writestr(f"{folder}/feedback.html", pages.pop())
    return left_out
