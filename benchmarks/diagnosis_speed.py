"""Time a failing `check` with the search for its cause, against the same check without the search.

    python benchmarks/diagnosis_speed.py

The answers are the reference solutions with one slip or more. With many, the search runs to its end.
"""

import ast
import linecache
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.authoring.audit import ExerciseTests, open_exercise_tests
from autograder.cells import masters
from course_utils.checks import CheckFailed
from course_utils.checks.runner import check_as

ROOT = Path(__file__).parents[1]
SLIPS = [(" + ", " - "), (" < ", " > "), (" == ", " != "), ("-1", "0"), (" / ", " * "), (" if ", " if not ")]


def wrong_answers(tests: ExerciseTests) -> Iterator[Callable[..., Any]]:
    """Yield the reference solution with one slip, with the first two, and so on."""
    source = ast.unparse(ast.parse(tests.exercise.answer.source))
    for number, (right, wrong) in enumerate(slip for slip in SLIPS if slip[0] in source):
        source, file = wrong.join(source.rsplit(right, 1)), f"{tests.exercise.name}-{number}"
        with suppress(SyntaxError):
            code = compile(source, file, "exec")
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            yield tests.define(code)


def seconds_to_fail(name: str, answer: Callable[..., Any], explained: bool) -> float | None:
    """Return a failing check's processor time, or None if the answer passes or never ends."""
    start = time.process_time()
    try:
        check_as(name, answer, explained)
    except CheckFailed as failure:
        return None if failure.state == "state.stopped" else time.process_time() - start
    return None


def main() -> None:
    """Print the median and the longest time, with the search and without it."""
    times: dict[bool, list[float]] = {False: [], True: []}
    for master in masters(ROOT):
        with open_exercise_tests(master) as all_tests:
            for tests in all_tests:
                for answer in wrong_answers(tests):
                    if plain := seconds_to_fail(tests.exercise.name, answer, explained=False):
                        times[False].append(plain)
                        times[True].append(seconds_to_fail(tests.exercise.name, answer, explained=True) or 0)
    for explained, seconds in times.items():
        label = "with the search" if explained else "without it"
        print(f"{label:<16} median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")
    ratio = sum(times[True]) / sum(times[False])
    print(f"Over all {len(times[True])} answers, a check with the search takes {ratio:.1f} times as long.")


if __name__ == "__main__":
    main()
