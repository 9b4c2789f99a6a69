"""The class report: one HTML file for the instructor."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from nbgrader.utils import is_grade

from autograder.assignment import Assignment, describe_test
from autograder.cells import exercise_of, grade_id, is_test
from autograder.reports.marks import NEEDS_REVIEW, NOTHING_SENT, Result
from autograder.reports.rendering import templates

MAX_BARS, MAX_MISTAKES = 25, 12


@dataclass(frozen=True)
class Rate:
    label: str
    passed: int
    parts: Sequence["Rate"] = ()


@dataclass(frozen=True)
class Mistake:
    exercise: str
    cause: str
    wording: str


def class_report(assignment: Assignment, results: Sequence[Result], ignored: Sequence[str] = ()) -> str:
    graded = [result for result in results if result.status != NEEDS_REVIEW]
    scores = [result.score or 0 for result in graded]
    sent = [result for result in results if result.cause != NOTHING_SENT]
    return templates.get_template("report.html").render(
        assignment=assignment,
        graded=graded,
        max_score=(max_score := sum(assignment.points.values())),
        mean=round(statistics.mean(scores), 1) if scores else None,
        median=statistics.median(scores) if scores else None,
        bars=distribution(scores, max_score),
        rates=pass_rates(assignment, graded),
        mistakes=common_mistakes(graded)[:MAX_MISTAKES],
        review=[result for result in sent if result.cause],
        doubtful=[result for result in graded if result.doubts],
        noted=[result for result in graded if result.all_notes and not result.doubts],
        missing=[result for result in results if result.cause == NOTHING_SENT],
        pending=sum(bool(result.pending) for result in graded),
        uncontained=sum(not result.record.contained for result in sent),
        resent=[result for result in sent if len({v.digest for v in result.receipt.versions}) > 1],
        ignored=ignored,
    )


def distribution(scores: Sequence[float], max_score: float) -> dict[int, int]:
    """The number of scores from each mark up to the next.

    >>> distribution([0, 1.5, 2, 2], 2)
    {0: 1, 1: 1, 2: 2}
    """
    top = math.floor(max([max_score, *scores]))
    width = math.ceil((top + 1) / MAX_BARS)
    counts = Counter(int(score // width) * width for score in scores)
    return {low: counts[low] for low in range(0, top + 1, width)}


def pass_rates(assignment: Assignment, graded: Sequence[Result]) -> list[Rate]:
    """How many have full marks for each exercise, and for each of its tests."""

    def full(cell: str) -> int:
        return sum((mark.score or 0) >= mark.points for r in graded if (mark := r.marks.get(cell)))

    tests = [cell for cell in assignment.release.cells if is_grade(cell) and is_test(cell)]
    return [
        Rate(
            name,
            sum((result.exercise_score(name) or 0) >= assignment.points[name] for result in graded),
            [
                Rate(describe_test(cell), full(grade_id(cell)))
                for cell in tests
                if exercise_of(grade_id(cell)) == name
            ],
        )
        for name in assignment.exercises
    ]


def common_mistakes(graded: Sequence[Result]) -> list[tuple[Mistake, int]]:
    """Each student counts once for each exercise, under the cause that they were given."""
    return Counter(
        Mistake(name, result.record.causes.get(name, ""), wording)
        for result in graded
        for name, wording in result.record.mistakes.items()
        if not result.is_corrected(name)
    ).most_common()
