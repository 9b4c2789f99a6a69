"""Try known answers on the public check and the hidden tests, through the proxy that grading uses."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from autograder.answers import Answer, Kind, known_answers
from autograder.answers.derived import derived_answers
from autograder.authoring.notebook_file import read_notebook
from autograder.cells import Exercise, exercises, grade_id
from course_utils.atomic_write import write_atomically
from course_utils.checks import CHECKS, CheckFailed, own
from course_utils.checks.runner import check_as
from course_utils.checks.wording import is_cause
from course_utils.errors import CourseError
from course_utils.execution.outline import read_outline
from course_utils.execution.proxy.connection import Disconnected
from course_utils.execution.proxy.in_a_thread import connected_in_a_thread
from course_utils.execution.statements import interface
from course_utils.execution.testing import run_setup, run_test


@dataclass(frozen=True)
class Bench:
    """One exercise's tests, ready for any answer."""

    exercise: Exercise
    setup_names: dict[str, Any]
    classes: dict[str, type]  # Those that the setup cell defines.

    def define(self, source: Any) -> Callable[..., Any]:
        """The answer that this source, or compiled code, defines after the set-up cell and nothing else."""
        namespace = dict(self.setup_names)
        exec(source, namespace)
        answer: Callable[..., Any] = namespace[self.exercise.name]
        return answer

    def public_failure(self, answer: Callable[..., Any], explained: bool = False) -> CheckFailed | None:
        try:
            check_as(self.exercise.name, answer, explained)
        except CheckFailed as failure:
            return failure
        return None

    def hidden_failures(self, answer: Callable[..., Any]) -> Iterator[tuple[str, str]]:
        """Yield the id of each test cell that fails, and why."""
        methods = interface(self.exercise.answer.source)
        for cell in self.exercise.tests:
            try:
                with connected_in_a_thread(answer, self.classes, methods) as connection:
                    run_test(cell.source, self.setup_names, self.exercise.name, connection)
            except (Exception, SystemExit, Disconnected) as error:
                yield grade_id(cell), f"{type(error).__name__}: {error}"


@dataclass(frozen=True)
class Verdict:
    """What became of one answer. Each list says what the tests got wrong, so an empty one is good."""

    answer: Answer
    public: list[str]
    hidden: list[str]
    told: str = ""  # The id with which the public check ended.

    @property
    def naming(self) -> "Naming":
        """A symptom or a question is no cause, unless it is on record as all that is wrong."""
        if self.told in self.answer.causes:
            return Naming.RIGHT
        return Naming.FALSE if self.answer.causes and is_cause(self.told) else Naming.NONE


class Naming(Enum):
    RIGHT = auto()
    NONE = auto()
    FALSE = auto()


@contextmanager
def benches(master: Path) -> Iterator[list[Bench]]:
    """Meanwhile the current folder has the assignment's data and nothing else, as in grading."""
    root, shape = master.absolute().parents[2], read_outline(master)
    found = exercises(read_notebook(master))
    own.load_folder(root / own.FOLDER)
    own.load_folder(root / "answers", "autograder.answers.own")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, content in shape.files.items():
            write_atomically(Path(name), content)
        sys.path.insert(0, scratch)
        try:
            names = {"__name__": "__main__"}
            classes = run_setup(shape.setup, names)
            if unchecked := [exercise.name for exercise in found if exercise.name not in CHECKS]:
                raise CourseError(
                    f"{master.name}: no module in checks/ has a check for {', '.join(unchecked)}."
                )
            yield [Bench(exercise, names, classes) for exercise in found]
        finally:
            sys.path.remove(scratch)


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
    if answer.kind is Kind.LOOKUP:
        return Verdict(answer, [], hidden)
    caught = bench.public_failure(answer.function, explained=bool(answer.causes))
    return (
        Verdict(answer, [], hidden, caught.cause)
        if caught
        else Verdict(answer, ["passes the public check"], hidden)
    )
