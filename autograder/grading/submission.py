"""`grade_submission`: choose the notebook, repair it, and have it judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_output

from autograder.assignment import Assignment
from autograder.cells import Exercise, exercises, grade_id
from autograder.grading.choose import choose
from autograder.grading.files import File
from autograder.grading.flags import review_flags
from autograder.grading.rebuild import copied, rebuild, with_banner
from autograder.grading.record import Record
from course_utils.errors import CourseError, Ungradable
from course_utils.execution.code import Code
from course_utils.execution.judge import RESCUED, Verdict, judge
from course_utils.execution.sandbox.launch import Launcher, shared_launcher
from course_utils.execution.sandbox.runner import Runner, Test
from course_utils.execution.sandbox.session import Limits, Reply
from course_utils.execution.statements import interface

DEFAULT_LIMITS = Limits()


@dataclass(frozen=True)
class Graded:
    notebook: NotebookNode  # For Formgrader: the release's cells, the student's work and each test's output.
    record: Record

    @property
    def marks(self) -> dict[str, float] | None:
        """The automatic marks by exercise, or None if `record.cause` says why there are none."""
        if self.record.cause:
            return None
        return {
            exercise.name: sum(_points(t) for t in exercise.tests if grade_id(t) in self.record.passed)
            for exercise in exercises(self.notebook)
        }


def grade_submission(
    files: Iterable[File | str | PathLike[str]],
    assignment: Assignment,
    limits: Limits = DEFAULT_LIMITS,
    launcher: Launcher | None = None,
    tests: Mapping[str, Sequence[Test]] | None = None,
) -> Graded:
    """Grade what one student sent: notebooks, zips and whatever lay beside them. Nothing is written.

    The default `launcher` hides the course folder and your home from the student's code. Where it cannot,
    this raises a `CourseError`, unless nbgrader_config.py has `c.RunTests.require_containment = False`.
    `tests` has, for each exercise, what to run in place of its test cells. Then nothing is flagged.
    """
    sent = [
        file if isinstance(file, File) else File.on_disk((Path(file).name,), Path(file)) for file in files
    ]
    try:
        cells, notes = choose(sent, assignment)
    except Ungradable as cause:
        return not_graded(assignment, str(cause))
    rebuilt = rebuild(cells, assignment)
    code, graded = Code(cells, assignment.outline), exercises(rebuilt.notebook)

    launcher = launcher or assignment.launcher or shared_launcher([assignment.root])
    chosen = tests or hidden_tests(assignment)
    with Runner(launcher, limits, assignment.setup, list(chosen)) as runner:
        verdicts = judge(code, chosen, runner)

    for exercise in graded:
        _show_outputs(rebuilt.notebook, exercise, verdicts[exercise.name])
    remarks = [note for name, verdict in verdicts.items() for note in _notes(name, verdict, code.home(name))]
    record = replace(
        _findings(graded, verdicts),
        repairs=rebuilt.repairs,
        notes=[*notes, *rebuilt.notes, *remarks],
        written=rebuilt.written,
        flags=[] if tests else review_flags(assignment, code, verdicts),
        contained=launcher.is_contained,
        pictures=rebuilt.pictures,
    )
    doubts = [f"needs a look: {name}: {why}" for name, why in record.doubts.items()]
    return Graded(
        with_banner(rebuilt.notebook, [*doubts, *record.flags, *record.repairs, *record.notes]), record
    )


def hidden_tests(assignment: Assignment) -> dict[str, list[Test]]:
    """Return the test cells of each exercise."""
    interfaces = {e.name: interface(e.answer.source) for e in exercises(assignment.master)}
    return {
        exercise.name: [
            Test(cell.source, _points(cell), interface=interfaces[exercise.name]) for cell in exercise.tests
        ]
        for exercise in exercises(assignment.template)
    }


def not_graded(assignment: Assignment, cause: str) -> Graded:
    return Graded(with_banner(copied(assignment.template), [f"Not graded: {cause}"]), Record(cause=cause))


def master_failures(assignment: Assignment, limits: Limits, launcher: Launcher) -> Mapping[str, str]:
    """By test, why the master's own answers fail it. It would cost every student the same marks, unseen."""
    graded = grade_submission([assignment.master_path], assignment, limits, launcher)
    if graded.record.cause:
        raise CourseError(f"The master cannot be graded: {graded.record.cause}.")
    failed = (cell for cell in graded.notebook.cells if grade_id(cell) in graded.record.hints)
    return {grade_id(cell): "\n    ".join(cell.outputs[-1].traceback) for cell in failed}


def _findings(graded: list[Exercise], verdicts: Mapping[str, Verdict]) -> Record:
    replies = {
        grade_id(test): reply
        for exercise in graded
        for test, reply in zip(exercise.tests, verdicts[exercise.name].replies, strict=True)
    }
    failed = {name: verdict for name, verdict in verdicts.items() if not verdict.passes}
    return Record(
        passed=[test for test, reply in replies.items() if reply.ok],
        hints={test: reply.hint for test, reply in replies.items() if not reply.ok},
        answers={name: verdict.answer for name, verdict in verdicts.items() if verdict.answer},
        diagnoses={name: verdict.diagnosis for name, verdict in failed.items()},
        mistakes={name: verdict.mistake.hint for name, verdict in failed.items()},
        causes={name: verdict.mistake.cause for name, verdict in failed.items() if verdict.mistake.cause},
        doubts={
            name: "; ".join(verdict.machine_warnings)
            for name, verdict in failed.items()
            if verdict.machine_warnings
        },
    )


def _notes(name: str, verdict: Verdict, home: int | None) -> list[str]:
    notes = [f"{name}: {reply.hint}" for reply in verdict.replies if reply.stopped][:1]
    if verdict.cell is None and not verdict.passes:
        notes.append(f"{name}: not defined anywhere")
    elif verdict.is_started and verdict.cell != home:
        notes.append(f"{name}: graded the answer in cell {verdict.cell}")
    if verdict.is_rescued:
        notes.append(f"{name}: {RESCUED}")
    return notes


def _points(test: NotebookNode) -> float:
    return float(test.metadata.nbgrader.points)


def _show_outputs(notebook: NotebookNode, exercise: Exercise, verdict: Verdict) -> None:
    """For the instructor, in Formgrader. These may show hidden inputs, and feedback never reads them."""
    for test, reply in zip(exercise.tests, verdict.replies, strict=True):
        test.outputs = _outputs(reply)
    for cell in notebook.cells:
        if grade_id(cell) == f"{exercise.name}-check" and verdict.check:
            cell.outputs = _outputs(verdict.check)


def _outputs(reply: Reply) -> list[NotebookNode]:
    outputs = [new_output("stream", name="stdout", text=reply.printed)] if reply.printed else []
    if not reply.ok:
        lines = reply.error.splitlines()
        outputs.append(new_output("error", ename="Failed", evalue=reply.hint, traceback=lines))
    return outputs
