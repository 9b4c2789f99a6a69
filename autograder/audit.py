"""Try known answers on the public check and the hidden tests, all in this process."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.answers import Answer, Kind, known_answers
from autograder.answers.derived import derived_answers
from autograder.cells import SETUP, Exercise, exercises, grade_id
from course_utils.checks import CHECKS, CheckFailed
from course_utils.checks.runner import check_as
from course_utils.errors import CourseError
from course_utils.notebook_file import read_notebook


@dataclass(frozen=True)
class Bench:
    """One exercise's tests, ready for any answer."""

    exercise: Exercise
    setup: dict[str, Any]

    def define(self, source: Any) -> Callable[..., Any]:
        """The answer that this source, or compiled code, defines after the set-up cell and nothing else."""
        namespace = dict(self.setup)
        exec(source, namespace)
        answer: Callable[..., Any] = namespace[self.exercise.name]
        return answer

    def public_failure(self, answer: Callable[..., Any]) -> str | None:
        try:
            check_as(self.exercise.name, answer)
        except CheckFailed as failure:
            return str(failure)
        return None

    def hidden_failures(self, answer: Callable[..., Any]) -> Iterator[tuple[str, str]]:
        """The id of each test cell that fails, and why."""
        for cell in self.exercise.tests:
            try:
                exec(cell.source, {**self.setup, self.exercise.name: answer})
            except Exception as error:
                yield grade_id(cell), f"{type(error).__name__}: {error}"


@dataclass(frozen=True)
class Verdict:
    """What became of one answer. Each list says what the tests got wrong, so an empty one is good."""

    answer: Answer
    public: list[str]
    hidden: list[str]


def benches(master: Path) -> list[Bench]:
    notebook = read_notebook(master)
    setup: dict[str, Any] = {"__name__": "__main__"}
    for cell in notebook.cells:
        if grade_id(cell) == SETUP:
            exec(cell.source, setup)
    found = exercises(notebook)
    if unchecked := [exercise.name for exercise in found if exercise.name not in CHECKS]:
        raise CourseError(f"{master.name}: course_utils/checks has no check for {', '.join(unchecked)}.")
    return [Bench(exercise, setup) for exercise in found]


def verdicts(bench: Bench) -> list[Verdict]:
    name = bench.exercise.name
    answers = derived_answers(name, bench.define(bench.exercise.answer.source)) + known_answers(name)
    return [judge(bench, answer) for answer in answers]


def judge(bench: Bench, answer: Answer) -> Verdict:
    failures = bench.hidden_failures(answer.function)
    if answer.kind is Kind.VALID:
        diagnosis = bench.public_failure(answer.function)
        public = [f"is failed by the public check:\n{diagnosis}"] if diagnosis else []
        return Verdict(answer, public, [f"is failed by {test}:\n{why}" for test, why in failures])

    if answer.kind is Kind.WRONG:
        hidden = [] if next(failures, None) else ["passes every hidden test"]
    else:
        failed = dict(failures)
        hidden = [f"earns the points of {t}" for t in map(grade_id, bench.exercise.tests) if t not in failed]
    caught = answer.kind is Kind.LOOKUP or bench.public_failure(answer.function)
    return Verdict(answer, [] if caught else ["passes the public check"], hidden)
