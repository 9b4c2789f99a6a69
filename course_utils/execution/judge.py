"""The one judge: an exercise earns the most that its tests give under the programs of `programs.py`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from course_utils.execution import programs
from course_utils.execution.code import Code
from course_utils.execution.machine import is_newer_syntax, machine_warnings
from course_utils.execution.needs import related
from course_utils.execution.programs import Program, step_of
from course_utils.execution.sandbox.runner import GAVE_UP, Runner, Test
from course_utils.execution.sandbox.session import Reply
from course_utils.execution.statements import Statement

RESCUED = "Restart and Run All gives less here, so what breaks it was passed over"
NEW_CASES = """\
from course_utils.checks import Probe
from course_utils.checks.generated import expect_new_cases_to_pass

expect_new_cases_to_pass(Probe({name!r}, {name}), {aspects!r})"""


@dataclass(frozen=True)
class Verdict:
    """The result of one exercise. `replies` and `machine_warnings` may hold hidden inputs."""

    replies: Sequence[Reply]  # One for each test.
    answer: str  # The code that was judged, or "" if the notebook has none.
    cell: int | None  # Where that is.
    is_started: bool  # It is more than the stub.
    is_rescued: bool  # Run All was tried, and gave less.
    check: Reply | None = None  # What the public check said, if a test failed.
    faults: Sequence[str] = ()  # Of the statements that the answer needs.
    machine_warnings: Sequence[str] = ()  # Why a loss may be this machine's doing, and not the student's.
    fails_new_cases: bool = False  # It earned marks, and yet is wrong on most new cases of some kind.

    @property
    def passes(self) -> bool:
        return all(reply.ok for reply in self.replies)

    @property
    def diagnosis(self) -> str:
        return "\n".join([*self.faults, *([self.check.error] if self.check and not self.check.ok else [])])

    @property
    def mistake(self) -> Reply:
        """The public check's failure, or else the first test's."""
        return next(reply for reply in (self.check, *self.replies) if reply and not reply.ok)


@dataclass(frozen=True)
class Attempt:
    program: Program
    replies: Sequence[Reply]
    score: float
    answer: Sequence[Statement]  # Those that bind the exercise's name, in the cell that last changed it.
    cell: int | None
    shared_a_worker: bool  # With an answer that was tested before it.
    fails_new_cases: bool = False

    @property
    def is_started(self) -> bool:
        return self.cell is not None and not (self.answer and all(s.is_stub for s in self.answer))

    @property
    def rank(self) -> tuple[float, bool, bool]:
        """Of equal marks, the one that tells the student the truth: about their answer, as it really runs."""
        return self.score, self.is_started, self.program.is_run_all


def judge(code: Code, tests: Mapping[str, Sequence[Test]], runner: Runner) -> dict[str, Verdict]:
    """By exercise. Later programs are tried only for the exercises that have not yet passed."""
    trial = _Trial(code, tests, runner)
    trial.consider(programs.quick(code))
    if not code.is_plain and trial.unsettled:
        trial.consider(programs.run_all(code, trial.unsettled))
        trial.rescue()
    return {name: trial.verdict(name) for name in tests}


class _Trial:
    def __init__(self, code: Code, tests: Mapping[str, Sequence[Test]], runner: Runner) -> None:
        self.code, self.tests, self.runner = code, tests, runner
        self.best: dict[str, Attempt] = {}
        self.tried: set[Program] = set()
        self.rescued: set[str] = set()

    @property
    def unsettled(self) -> list[str]:
        return [name for name in self.tests if not self._passes(name)]

    def consider(self, candidates: Iterable[Program]) -> None:
        for program in candidates:
            if program not in self.tried and not self._passes(program.exercise):
                self.tried.add(program)
                self._attempt(program)

    def rescue(self) -> None:
        """A cell that hangs, or that fails only on this machine, is not one that the student discarded."""
        excused = {cell for cell, reply in self.runner.cells.items() if reply.lack or reply.stopped}
        excused |= {s.cell for s in self.code.statements if is_newer_syntax(s)}
        discarded = [s for s in self.code.statements if s.cell not in excused and not self._was_reached(s)]
        before = {name: self.best[name].score for name in self.unsettled}
        self.consider(programs.rescues(self.code, self.unsettled, discarded))
        self.rescued = {name for name, score in before.items() if self.best[name].score > score}

    def _was_reached(self, statement: Statement) -> bool:
        """Whether Run All ran it to its end."""
        reply = self.runner.cells.get(statement.cell)
        return reply is not None and (reply.ok or statement.last_line < reply.line)

    def verdict(self, name: str) -> Verdict:
        check, faults = (None, []) if self._passes(name) else self._explain(name)
        best = self.best[name]
        source = "\n\n".join(s.source for s in best.answer) or self._source_of(best.cell)
        verdict = Verdict(
            best.replies,
            source,
            best.cell,
            best.is_started,
            name in self.rescued,
            fails_new_cases=best.fails_new_cases,
        )
        if verdict.passes:
            return verdict
        lost = [reply for reply in (*best.replies, check) if reply and not reply.ok]
        verdict = replace(
            verdict,
            faults=faults,
            machine_warnings=machine_warnings(self.code, name, self._mishaps(name), lost, check),
        )

        if GAVE_UP in self.runner.cells.values():
            verdict = replace(
                verdict,
                machine_warnings=[
                    *verdict.machine_warnings,
                    "Run All was given up before the notebook's end",
                ],
            )

        written = [s for s in self.code.statements if name in s.binds and not s.is_stub]
        if best.is_started or not written or not faults:
            return replace(verdict, check=check)
        # There is an answer, and it never came to be defined: "not started" would be untrue.
        why = "is not valid Python, so it could not run" if written[-1].error else "could not be defined"
        reply = Reply(False, f"Your answer {why}.", "\n".join(faults))
        replies, answer = [reply] * len(best.replies), written[-1]
        return replace(verdict, replies=replies, answer=answer.source, cell=answer.cell, is_started=True)

    def _explain(self, name: str) -> tuple[Reply | None, list[str]]:
        """Get the public check's reply and the faults from a new worker, which has seen no hidden input."""
        best = self.best[name]
        self.runner.restart()
        self.runner.load(best.program.steps)
        faults, check = self._faults(name), self._public_check(best.program)
        if best.shared_a_worker:  # Another exercise's answer may have spoilt it.
            self._attempt(best.program)
        return check, faults

    def _mishaps(self, name: str) -> dict[Statement, Reply | None]:
        """Of the statements that the answer needs. One that failed alone and ran in Run All had none."""
        replies = {s: self.runner.mishap(step_of(s)) for s in self._related(name)}
        return {s: reply for s, reply in replies.items() if not self._was_reached(s) or (reply and reply.ok)}

    def _passes(self, name: str) -> bool:
        return name in self.best and all(reply.ok for reply in self.best[name].replies)

    def _attempt(self, program: Program) -> None:
        name, best = program.exercise, self.best.get(program.exercise)
        tests, replies, is_first = self.tests[name], {}, not self.best
        if best:
            # Only a test that has failed so far can change the mark, or the reason for it.
            failed = (i for i, before in enumerate(best.replies) if not before.ok)
            replies = {i: self.runner.test(program.steps, name, tests[i]) for i in failed}
            if all(not r.ok and r.error == best.replies[i].error for i, r in replies.items()):
                return
        whole = [
            replies.get(i) or self.runner.test(program.steps, name, test) for i, test in enumerate(tests)
        ]
        if banned := next((reply for reply in whole if reply.forfeits), None):
            whole = [banned if reply.ok else reply for reply in whole]
        cell = self.runner.cell_that_bound(program.steps, name)
        attempt = Attempt(
            program,
            whole,
            sum(test.points for test, reply in zip(tests, whole, strict=True) if reply.ok),
            [s for s in self.code.statements if s.cell == cell and name in s.binds and not s.error],
            cell,
            shared_a_worker=not is_first,
        )
        if not best or attempt.rank > best.rank or all(reply.ok for reply in whole):
            self.best[name] = replace(attempt, fails_new_cases=self._fails_new_cases(attempt))

    def _fails_new_cases(self, attempt: Attempt) -> bool:
        name, steps = attempt.program.exercise, attempt.program.steps
        if not attempt.score or self.tests[name][0].is_public:
            return False
        aspects = sorted({names for reply in attempt.replies for names in reply.aspects})
        test = replace(self.tests[name][0], source=NEW_CASES.format(name=name, aspects=aspects))
        return not self.runner.test(steps, name, test).ok

    def _public_check(self, program: Program) -> Reply | None:
        name = program.exercise
        has_check = name in self.code.outline.checks
        return self.runner.test(program.steps, name, public_check(self.code, name)) if has_check else None

    def _faults(self, name: str) -> list[str]:
        """Syntax errors in what the answer needs, and what failed there in the worker that is running."""
        needed = self._related(name)
        faults = [s.error for s in needed if s.error]
        for step, reply in self.runner.loaded.items():
            line = reply.line or step.line
            at_or_below = any(s.cell == step.cell and s.last_line >= line and not s.error for s in needed)
            is_needed = at_or_below if step.is_cell else step in map(step_of, needed)
            if not reply.ok and is_needed and line:
                faults.append(f"Cell {step.cell}, line {line}: {reply.error[:300]}")
        return faults

    def _related(self, name: str) -> list[Statement]:
        return related(self.code, name, self.code.statements)

    def _source_of(self, number: int | None) -> str:
        return next((cell.source for cell in self.code.cells if cell.number == number), "")


def public_check(code: Code, name: str) -> Test:
    """Make a test of an exercise's check cell."""
    source = code.outline.checks.get(name, f"check({name})")
    if source.strip() == f"check({name})":
        # `check` itself goes by `__name__`, which a decorator or a lambda does not keep.
        source = f"from course_utils.checks.runner import check_as\ncheck_as({name!r}, {name})"
    return Test(source, is_public=True)
