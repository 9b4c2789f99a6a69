"""Grading a whole class: `grade_submission` for several students at a time, where there is need."""

import json
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace

from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory

from autograder.assignment import Assignment
from autograder.gradebook.database import gradebook
from autograder.gradebook.grader_notes import rubrics
from autograder.gradebook.read_marks import students_with_marks
from autograder.gradebook.save_marks import save_marks
from autograder.grading.choose import choose
from autograder.grading.record import Record
from autograder.grading.submission import Graded, grade_submission, master_failures, not_graded
from autograder.intake.submitted import autograded, copy_exchange_files, folder_digest, folder_of, work
from autograder.settings import RunTests
from course_utils.atomic_write import replace_atomically
from course_utils.errors import CourseError, Ungradable
from course_utils.execution.sandbox.launch import Launcher


def tests_digest(assignment: Assignment, settings: RunTests) -> str:
    """Changes with anything on the instructor's side that could change a mark, or the marker's rubric."""
    rubric = zlib.crc32(json.dumps(rubrics(assignment)).encode())
    return f"{assignment.tests_digest} {settings.seconds:g} s {settings.megabytes} MB {rubric}"


def out_of_date(
    course: CourseDirectory, assignment: Assignment, students: Sequence[str], settings: RunTests
) -> list[str]:
    """Return the students whose present files have no saved marks from the present tests.

    Marks from uncontained code are out of date too, once it can be contained.
    """
    name, tests, launcher = assignment.name, tests_digest(assignment, settings), settings.launcher(course)
    with gradebook(course) as book:
        has_marks = students_with_marks(book, name)

    def is_current(student: str) -> bool:
        record = Record.read(autograded(course, student, name)) if student in has_marks else None
        return bool(
            record
            and record.saved
            and (record.cause or has_marks[student])
            and record.tests_digest == tests
            and record.files_digest == folder_digest(folder_of(course, student, name))
            and (record.contained or not launcher.is_contained)
        )

    return [student for student in students if not is_current(student)]


def has_code_to_run(course: CourseDirectory, assignment: Assignment, students: Sequence[str]) -> bool:
    """Return whether any of these students has sent a notebook that can be graded."""
    for student in students:
        with suppress(Ungradable):
            choose(work(folder_of(course, student, assignment.name)), assignment)
            return True
    return False


def require_passing_master(course: CourseDirectory, assignment: Assignment, settings: RunTests) -> None:
    """Raise a `CourseError` if the master fails a test, which would cost every student the same marks."""
    if failures := master_failures(assignment, settings.limits, settings.launcher_for_masters(course)):
        listed = "\n".join(f"  {test}: {why}" for test, why in failures.items())
        raise CourseError(f"Nobody was graded, because the master's own answers fail its tests:\n{listed}")


def grade_student(
    course: CourseDirectory, assignment: Assignment, student: str, settings: RunTests, launcher: Launcher
) -> Graded:
    """Grade their folder in submitted/, with a record that says which files and tests it is about."""
    folder = folder_of(course, student, assignment.name)
    files, tests = folder_digest(folder), tests_digest(assignment, settings)
    try:
        graded = grade_submission(work(folder), assignment, settings.limits, launcher)
    except Ungradable as cause:
        graded = not_graded(assignment, f"the folder {cause}")
    except (OSError, CourseError):
        raise  # The machine's, or the course's: it would be the same for everyone.
    except Exception as error:
        # One file that we did not foresee must not stop the class. It is tried again on the next run.
        graded, tests = not_graded(assignment, f"the grader failed on it ({type(error).__name__})"), ""
    return Graded(graded.notebook, replace(graded.record, files_digest=files, tests_digest=tests))


def grade_students(
    course: CourseDirectory, assignment: Assignment, students: list[str], settings: RunTests, jobs: int
) -> Iterator[str]:
    """Yields each student whose marks are saved. Threads do, since the time goes in the workers."""
    permissions = Autograde(course, config=course.config, log=course.log)
    pool, launcher = _pool(jobs), settings.launcher(course)
    try:
        proof = pool.submit(require_passing_master, course, assignment, settings)
        futures = {pool.submit(grade_student, course, assignment, s, settings, launcher): s for s in students}
        proof.result()
        for future in as_completed(futures):
            student = futures.pop(future)
            save_graded(course, assignment, student, future.result())
            permissions.set_permissions(assignment.name, student)
            yield student
    finally:
        pool.shutdown(cancel_futures=True)


def _pool(jobs: int) -> ThreadPoolExecutor:
    """Make the threads. If there is one for each core, each keeps to its own, and so do its workers.

    A test and its answer take turns, which is quicker on one core than on two.
    """
    if sys.platform != "linux" or len(cores := os.sched_getaffinity(0)) != jobs:
        return ThreadPoolExecutor(jobs)
    return ThreadPoolExecutor(jobs, initializer=lambda: os.sched_setaffinity(0, {cores.pop()}))


def save_graded(course: CourseDirectory, assignment: Assignment, student: str, graded: Graded) -> None:
    """Save the marks and then the notebook, so that a notebook in autograded/ always has its marks."""
    path = autograded(course, student, assignment.name)
    replace(graded.record, saved=True).store(graded.notebook)
    copy_exchange_files(folder_of(course, student, assignment.name), path.parent)
    with replace_atomically(path) as draft:
        save_marks(course, assignment, student, graded.notebook)
        draft.write_text(json.dumps(graded.notebook, indent=1), encoding="utf-8")
