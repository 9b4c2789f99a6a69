"""The feedback pages, named for Moodle's "Upload multiple feedback files in a zip"."""

import zipfile
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.intake.submitted import Receipt, folder_of, students_of


def write_moodle_zip(path: Path, course: CourseDirectory, assignment: str) -> bool:
    """Writes nothing, and says so, if nobody's work came from Moodle."""
    pages = {}
    for student in students_of(course, assignment):
        page = Path(course.format_path(course.feedback_directory, student, assignment), f"{assignment}.html")
        for sender in Receipt.read(folder_of(course, student, assignment)).senders:
            platform, _, number = sender.partition(":")
            if platform == "moodle" and number.isdigit() and page.is_file():
                # mod/assign/feedback/file/importziplib.php takes the number after the first underscore.
                pages[f"{student.replace('_', ' ')}_{number}_assignsubmission_file_/feedback.html"] = page
    if pages:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, page in pages.items():
                archive.write(page, name)
    return bool(pages)
