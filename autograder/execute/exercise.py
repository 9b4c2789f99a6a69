"""Running one exercise's tests on one program."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace

from autograder.execute.programs import Program
from autograder.execute.session import START_SECONDS, Reply, Session, Stopped
from autograder.execute.statements import Statement

Start = Callable[[], AbstractContextManager[Session]]

MAX_STOPPED_STATEMENTS = 3


@dataclass
class Attempt:
    """Each use starts a new worker. What the student is shown comes from one that saw no hidden test."""

    name: str
    program: Program
    start: Start
    stopped: str = ""
    faults: dict[Statement, str] = field(default_factory=dict)
    _left_out: set[Statement] = field(default_factory=set)

    def test(self, sources: list[str]) -> list[Reply]:
        if error := self.program.answer.error:
            hint = "Your answer is not valid Python, so it could not run."
            self.faults[self.program.answer] = error
            return [Reply(False, hint, error)] * len(sources)
        replies: list[Reply] = []
        while len(replies) < len(sources):
            try:
                with self._loaded() as session:
                    for source in sources[len(replies) :]:
                        replies.append(session.ask("test", source=source, name=self.name))
            except Stopped as stop:
                self.stopped = str(stop)
                replies.append(Reply(False, str(stop), str(stop)))
        return replies

    def check(self, source: str) -> Reply | None:
        """The public check's diagnosis, unless it would only run into the same limit."""
        if self.stopped or self.program.answer.error:
            return None
        try:
            with self._loaded() as session:
                return replace(session.ask("check", source=source, name=self.name), printed="")
        except Stopped:
            return None

    @contextmanager
    def _loaded(self) -> Iterator[Session]:
        """A statement that hangs or crashes is left out of the next try: the answer may do without it."""
        while len(self._left_out) <= MAX_STOPPED_STATEMENTS:
            with self.start() as session:
                if self._load(session):
                    yield session
                    return
        raise Stopped("The code that your answer depends on did not finish.")

    def _load(self, session: Session) -> bool:
        called = self.program.called
        for s in self.program.statements:
            if s in self._left_out:
                continue
            place = f"Cell {s.cell}, line {s.line}"
            try:
                seconds = (
                    START_SECONDS if s.is_import else 0
                )  # A large library is slow, and no student's fault.
                reply = session.ask("load", seconds, source=s.source, cell=s.cell, line=s.line, called=called)
            except Stopped as stop:
                self._left_out.add(s)
                self.faults[s] = f"{place}: {stop}"
                return False
            if not reply.ok:
                self.faults[s] = f"{place}: {reply.error[:300]}"
        return True
