"""The step that takes the place of nbgrader's `Execute`."""

import threading
from functools import partial
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Enum, Float, Integer, List, Unicode

from autograder.assignment import Assignment, checks_digest
from autograder.cells import Exercise, exercises, grade_id
from autograder.execute.exercise import Attempt, Start
from autograder.execute.programs import SETUP_CELL, programs
from autograder.execute.session import Limits, Reply, session
from autograder.execute.statements import Statement, statements
from autograder.record import KEY, Record
from autograder.sandbox.launch import CONTAINED, METHODS, Launcher
from autograder.sandbox.view import view

_launchers: dict[str, Launcher] = {}
_lock = threading.Lock()


class RunTests(NbGraderPreprocessor):
    """Runs each exercise's tests in a process of its own. A test passes only when that process says so."""

    seconds = Float(10, help="For one test, or one statement that an answer needs.").tag(config=True)
    megabytes = Integer(2048, help="Memory for one exercise.").tag(config=True)
    methods = List(Enum(METHODS), list(METHODS), help="The first that works is used.").tag(config=True)
    hide = List(Unicode(), help="More folders to keep from students' code.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        record = Record.of(nb)
        if not record.cause:
            self.run(nb, self.parent.assignment(resources), self.parent.course, record)
            record.store(nb)
        return nb, resources

    def run(self, nb: NotebookNode, assignment: Assignment, course: CourseDirectory, record: Record) -> None:
        launcher = self.launcher(course)
        record.contained = launcher.method in CONTAINED
        start = partial(session, launcher, Limits(self.seconds, self.megabytes), assignment.setup)
        own = sorted((cell for cell in nb.cells if KEY in cell.metadata), key=_number)
        code = list(statements(assignment.setup, SETUP_CELL))
        code += [s for cell in own for s in statements(cell.source, _number(cell))]
        for exercise in exercises(nb):
            earlier = [_number(c) for c in own if c.metadata[KEY].get("earlier_copy_of") == exercise.name]
            check = next((cell for cell in nb.cells if grade_id(cell) == f"{exercise.name}-check"), None)
            _grade(exercise, check, code, earlier, start, record)

    def launcher(self, course: CourseDirectory) -> Launcher:
        """One warm process serves every notebook, until the checks that it has imported change."""
        exchange = self.config.get("Exchange", {}).get("root", Exchange.root.default())
        steps = (course.source_directory, course.submitted_directory, course.autograded_directory)
        private = [Path(course.root, path) for path in ("", *steps, exchange, *self.hide)]
        key = repr((private, self.methods, checks_digest()))
        with _lock:
            if key not in _launchers:
                while _launchers:
                    _launchers.popitem()[1].close()
                _launchers[key] = Launcher(view([*private, Path.home()]), tuple(self.methods))
            return _launchers[key]


def _grade(
    exercise: Exercise,
    check: NotebookNode | None,
    code: list[Statement],
    earlier_copies: list[int],
    start: Start,
    record: Record,
) -> None:
    name, home = exercise.name, _number(exercise.answer)
    missing = f"Your notebook does not define `{name}`. Keep the name that the stub has."
    best, replies, score = None, [Reply(False, missing, missing)] * len(exercise.tests), -1.0
    for program in programs(name, code, home, earlier_copies):
        attempt = Attempt(name, program, start)
        tried = attempt.test([test.source for test in exercise.tests])
        points = sum(t.metadata.nbgrader.points for t, r in zip(exercise.tests, tried, strict=True) if r.ok)
        if points > score:
            best, replies, score = attempt, tried, points
        if all(reply.ok for reply in tried):
            break

    for test, reply in zip(exercise.tests, replies, strict=True):
        test.outputs = _outputs(reply)
        if reply.ok:
            record.passed.append(grade_id(test))
        else:
            record.hints[grade_id(test)] = reply.hint
            record.mistakes.setdefault(name, reply.hint)
    if best is None:
        record.notes.append(f"{name}: not defined anywhere")
        return
    answer = best.program.answer
    record.answers[name] = answer.source
    if answer.cell != home:
        record.notes.append(f"{name}: graded the answer in cell {answer.cell}")
    if name in record.mistakes:
        read = {word for s in best.program.statements for word in s.reads}
        faults = [*best.faults.values(), *(s.error for s in code if s.error and s.binds & read - {name})]
        if check and (said := best.check(check.source)) and not said.ok:
            check.outputs = _outputs(said)
            faults.append(said.error)
            record.mistakes[name] = said.hint
        record.diagnoses[name] = "\n".join(faults)
        if best.stopped:
            record.notes.append(f"{name}: {best.stopped}")


def _number(cell: NotebookNode) -> int:
    return int(cell.metadata.get(KEY, {}).get("number", 0))


def _outputs(reply: Reply) -> list[NotebookNode]:
    """For the instructor, in Formgrader. These may show hidden inputs, and feedback never reads them."""
    outputs = [new_output("stream", name="stdout", text=reply.printed)] if reply.printed else []
    if not reply.ok:
        outputs.append(
            new_output("error", ename="Failed", evalue=reply.hint, traceback=reply.error.splitlines())
        )
    return outputs
