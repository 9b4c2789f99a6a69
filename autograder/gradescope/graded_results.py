"""Make results.json for a submission that was graded.

A submission is graded twice. What the student sees at once comes from `public`, the run of the public checks,
which ends before any hidden test starts. The `hidden` run gives only marks and hints, after publication.
"""

from collections.abc import Iterator

from autograder.assignment import Assignment, describe_test, is_written
from autograder.cells import exercise_of, exercises, grade_id, is_test
from autograder.gradescope.results_file import Results, TestEntry, make_entry, make_results
from autograder.grading.record import Record
from course_utils.execution.sandbox.budget import OUT_OF_TIME

INTRO = "The public checks carry no points. The hidden tests and your mark appear when grades are published."
REGRADE = "This answer may have failed only on the grader's machine. If you think so, ask for a regrade."


def graded_results(assignment: Assignment, public: Record, hidden: Record) -> Results:
    """List the public checks, the written answers and the hidden tests, and add up the score."""
    tests = list(_hidden_test_entries(assignment, hidden))
    notes = [f"- {note}" for note in (*public.repairs, *public.notes)]
    output = "\n".join([INTRO, *(["", "How your file was read:", *notes] if notes else [])])
    entries = [*_public_check_entries(assignment, public), *_written_entries(assignment, public), *tests]
    score = round(sum(test["score"] for test in tests), 6)
    return make_results("repaired" if hidden.repairs else "graded", output, entries, score)


def environment_warnings(record: Record) -> dict[str, str]:
    """Say, by exercise, why it may have failed only on Gradescope. The reasons may hold hidden inputs."""
    over_a_limit = {
        exercise_of(test): f"{hint} `course grade` may allow more."
        for test, hint in record.hints.items()
        if hint == OUT_OF_TIME or hint.endswith(" memory.")
    }
    return {**over_a_limit, **record.doubts}


def _public_check_entries(assignment: Assignment, public: Record) -> Iterator[TestEntry]:
    for exercise in exercises(assignment.template):
        if (name := exercise.name) in assignment.outline.checks and exercise.tests:
            hint = public.hints.get(grade_id(exercise.tests[0]))  # The check ran in place of the first test.
            output = f"check({name}) passes." if hint is None else public.diagnoses.get(name) or hint
            yield make_entry(f"{name}: public check", output, "visible", passed=hint is None)


def _written_entries(assignment: Assignment, public: Record) -> Iterator[TestEntry]:
    for cell in filter(is_written, assignment.release.cells):
        answer = public.written.get(grade_id(cell), "")
        name = f"{grade_id(cell)}: marked by hand, out of {cell.metadata.nbgrader.points:g}"
        yield make_entry(name, answer or "No answer was found.", "visible", passed=bool(answer))


def _hidden_test_entries(assignment: Assignment, hidden: Record) -> Iterator[TestEntry]:
    warnings = environment_warnings(hidden)
    for cell in filter(is_test, assignment.release.cells):
        test, points = grade_id(cell), float(cell.metadata.nbgrader.points)
        name, passed = exercise_of(test), test in hidden.passed
        lines = [] if passed else [hidden.hints.get(test, ""), REGRADE if name in warnings else ""]
        title, output = f"{name}: {describe_test(cell)}", "\n".join(filter(None, lines))
        marks = {"score": points if passed else 0, "max_score": points, "extra_data": {"id": test}}
        yield make_entry(title, output, "after_published", passed=passed, **marks)
