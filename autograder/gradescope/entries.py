"""results.json for work that was graded.

What students see at once comes from `public`, a run that was over before any worker was sent a hidden test.
From the hidden tests come only marks and hints, after publication.
"""

from collections.abc import Iterator

from autograder.assignment import Assignment, describe_test, is_written
from autograder.cells import exercise_of, exercises, grade_id, is_test
from autograder.gradescope.notices import Entry, Results, entry, results
from autograder.grading.record import Record
from course_utils.execution.sandbox.budget import OUT_OF_TIME

OPENING = (
    "The public checks carry no points. The hidden tests and your mark appear when grades are published."
)
DOUBT = "This answer may have failed only on the grader's machine. If you think so, ask for a regrade."


def graded(assignment: Assignment, public: Record, hidden: Record) -> Results:
    tests = list(_hidden_tests(assignment, hidden))
    notes = [f"- {note}" for note in (*public.repairs, *public.notes)]
    output = "\n".join([OPENING, *(["", "How your file was read:", *notes] if notes else [])])
    return results(
        "repaired" if hidden.repairs else "graded",
        output,
        [*_public_checks(assignment, public), *_written(assignment, public), *tests],
        round(sum(test["score"] for test in tests), 6),
    )


def doubts(record: Record) -> dict[str, str]:
    """By exercise, why its loss may be the machine's doing. For staff: it may hold hidden inputs."""
    cut = {
        exercise_of(test): f"{hint} `course grade` may allow more."
        for test, hint in record.hints.items()
        if hint == OUT_OF_TIME or hint.endswith(" memory.")
    }
    return {**cut, **record.doubts}


def _public_checks(assignment: Assignment, public: Record) -> Iterator[Entry]:
    for exercise in exercises(assignment.template):
        if (name := exercise.name) in assignment.outline.checks and exercise.tests:
            hint = public.hints.get(grade_id(exercise.tests[0]))
            output = f"check({name}) passes." if hint is None else public.diagnoses.get(name) or hint
            yield entry(f"{name}: public check", output, "visible", status=_status(hint is None))


def _written(assignment: Assignment, public: Record) -> Iterator[Entry]:
    for cell in filter(is_written, assignment.release.cells):
        answer = public.written.get(grade_id(cell), "")
        name = f"{grade_id(cell)}: marked by hand, out of {cell.metadata.nbgrader.points:g}"
        yield entry(name, answer or "No answer was found.", "visible", status=_status(bool(answer)))


def _hidden_tests(assignment: Assignment, record: Record) -> Iterator[Entry]:
    doubted = doubts(record)
    for cell in filter(is_test, assignment.release.cells):
        test, points = grade_id(cell), float(cell.metadata.nbgrader.points)
        name, passed = exercise_of(test), test in record.passed
        lines = [] if passed else [record.hints.get(test, ""), DOUBT if name in doubted else ""]
        yield entry(
            f"{name}: {describe_test(cell)}",
            "\n".join(filter(None, lines)),
            "after_published",
            status=_status(passed),
            score=points if passed else 0,
            max_score=points,
            extra_data={"id": test},
        )


def _status(passed: bool) -> str:
    return "passed" if passed else "failed"
