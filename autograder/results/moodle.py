"""The feedback pages, named for Moodle's "Upload multiple feedback files in a zip"."""

import zipfile
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.classroom.submitted import Receipt, folder_of, students_of
from autograder.results.student_page import feedback_path
from course_utils.writing import replacing


def write_moodle_zip(path: Path, course: CourseDirectory, assignment: str) -> bool:
    """Writes nothing, and says so, if nobody's work came from Moodle."""
    pages = {}
    for student in students_of(course, assignment):
        page = feedback_path(course, student, assignment)
        for sender in Receipt.read(folder_of(course, student, assignment)).senders:
            platform, _, number = sender.partition(":")
            if platform == "moodle" and number.isdigit() and page.is_file():
                # mod/assign/feedback/file/importziplib.php takes the number after the first underscore.
                pages[f"{student.replace('_', ' ')}_{number}_assignsubmission_file_/feedback.html"] = page
    if pages:
        with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, page in pages.items():
                archive.write(page, name)
    return bool(pages)
