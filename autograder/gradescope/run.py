"""One submission, in Gradescope's folders. What is printed here is seen by staff alone."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.assignment import Assignment
from autograder.cells import exercises
from autograder.gradescope import entries, notices
from autograder.gradescope.bundle import FOLDER, Bundle
from autograder.gradescope.host import CHECKS_END, TESTS_END
from autograder.grading import grade_submission
from autograder.grading.files import folder_files
from autograder.grading.submission import master_failures
from course_utils.errors import CourseError, Ungradable
from course_utils.execution.code import Code
from course_utils.execution.judge import public_check
from course_utils.execution.sandbox.budget import ResourceBudget
from course_utils.execution.sandbox.launch import Launcher, WarmProcess
from course_utils.execution.sandbox.mounts import visible_paths
from course_utils.execution.sandbox.runner import Test

LARGE_BYTES = 8 * 2**20
CLOSED = ("source", "results", "submission", "submission_metadata.json", "../tmp/autograder.zip")


def grade(root: Path, began: float) -> notices.Results:
    bundle = Bundle.read(root / "source" / FOLDER)
    assignment, limits, host = bundle.assignment, bundle.limits, bundle.host
    try:
        files = folder_files(root / "submission")
    except Ungradable as cause:
        return notices.ungradable(f"the submission {cause}")
    with _launcher(root, bundle) as launcher:
        # A notebook is several times its size while it is read, and there is no room for that beside torch.
        is_large = any(file.size > LARGE_BYTES or file.name.lower().endswith(".zip") for file in files)
        records = []
        for tests, ends in ((_public_checks(assignment), CHECKS_END), (None, TESTS_END)):
            deadline, cutoff = (began + host.seconds(end) for end in ends)
            if is_large:
                launcher.close()
            launcher.budget = ResourceBudget(host.room, deadline, cutoff)
            records.append(grade_submission(files, assignment, limits, launcher, tests).record)
            if records[-1].cause:
                return notices.ungradable(records[-1].cause)
    public, hidden = records
    for name, why in entries.doubts(hidden).items():
        print(notices.plain(f"needs a look: {name}: {why}"))
    for flag in hidden.flags:
        print(notices.plain(flag))
    return entries.graded(assignment, public, hidden)


def verify(root: Path) -> None:
    """For setup.sh: an image in which the master loses marks must not be built."""
    bundle = Bundle.read(root / "source" / FOLDER)
    with _launcher(root, bundle) as launcher:
        if failures := master_failures(bundle.assignment, bundle.limits, launcher):
            listed = "\n".join(f"  {test}: {why}" for test, why in failures.items())
            raise CourseError(f"The master's own answers fail its tests here:\n{listed}")
    print(f"The master of {bundle.assignment.name} passes every test, as another user.")


def _public_checks(assignment: Assignment) -> dict[str, list[Test]]:
    """Put each exercise's public check in place of its first test, and nothing in place of the others."""
    code, nothing = Code([], assignment.outline), Test("", is_public=True)
    return {
        exercise.name: [
            public_check(code, exercise.name) if i == 0 and exercise.name in code.outline.checks else nothing
            for i in range(len(exercise.tests))
        ]
        for exercise in exercises(assignment.template)
    }


@contextmanager
def _launcher(root: Path, bundle: Bundle) -> Iterator[Launcher]:
    """Give a launcher whose trial worker had no network, and could not read the closed folders."""
    public, private = root / "runtime" / "public", [(root / name).resolve() for name in CLOSED]
    paths = visible_paths(private, public / "course_utils")
    with closing(Launcher(paths, ("user",), private=private, warm=WarmProcess(public))) as launcher:
        launcher.budget = ResourceBudget(bundle.host.room)
        launcher.refuse_if_uncontained()
        yield launcher
