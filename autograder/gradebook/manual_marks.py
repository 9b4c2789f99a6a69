"""A manual mark or comment belongs to the answer that it was given for, and a mark to the points too.

When those change, it is set aside: out of the count, in the marker's sight, and back in place if they return.
This is kept in a table of its own in gradebook.db, so that it changes in one step with the marks.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from nbgrader.api import Comment, Grade, Gradebook, SubmittedNotebook
from sqlalchemy import Column, MetaData, String, Table, Text, select

from autograder.cells import exercise_of
from autograder.grading.first_reading import answer_digest
from autograder.grading.rebuild import FIRST_READING
from autograder.grading.record import Record

TABLE = Table(
    "course_hand_marks",
    MetaData(),
    Column("notebook_id", String(32), primary_key=True),
    Column("state", Text),
)
MAX_SHOWN = 5000  # characters of an earlier answer
ANSWER, POINTS, UNSEEN = "answer", "points", "unseen"


@dataclass(frozen=True)
class Answer:
    digest: str = ""
    text: str = ""
    passes: bool = False
    # For a written answer: its digest as the first releases read it, and whether they showed all of it.
    first_digest: str = ""
    was_whole: bool = True


@dataclass(frozen=True)
class SetAside:
    cell: str
    changed: str  # ANSWER, POINTS or UNSEEN
    digest: str
    text: str
    score: float | None = None
    extra: float | None = None
    points: float | None = None
    comment: str = ""


@dataclass
class HandMarks:
    files: str = ""  # The digest of the files that Formgrader shows, and their answers by cell.
    answers: dict[str, Answer] = field(default_factory=dict)
    aside: list[SetAside] = field(default_factory=list)

    @classmethod
    def read(cls, book: Gradebook, sent: SubmittedNotebook) -> Self:
        TABLE.create(book.db.connection(), checkfirst=True)
        return cls.parse(book.db.scalar(select(TABLE.c.state).where(TABLE.c.notebook_id == sent.id)))

    @classmethod
    def parse(cls, stored: str | None) -> Self:
        """Read the `state` of one row of the table."""
        if not stored:
            return cls()
        state = json.loads(stored)
        answers = {cell: Answer(**answer) for cell, answer in state["answers"].items()}
        return cls(state["files"], answers, [SetAside(**one) for one in state["aside"]])

    def write(self, book: Gradebook, sent: SubmittedNotebook) -> None:
        """It lasts once the gradebook's session is committed."""
        book.db.execute(TABLE.delete().where(TABLE.c.notebook_id == sent.id))
        book.db.execute(TABLE.insert().values(notebook_id=sent.id, state=json.dumps(asdict(self))))

    def follow(
        self, notebook: Mapping[str, Any], grades: dict[str, Grade], comments: dict[str, Comment]
    ) -> None:
        """Set aside the marks whose answers have changed in the newly graded `notebook`.

        With the same files the answers are the same, however they are read. A mark is then set aside only
        if the release under which it was given hid a part of the answer.
        """
        files, answers = Record.of(notebook).files_digest, answers_in(notebook)
        for cell, answer in answers.items():
            grade, comment, old = grades.get(cell), comments.get(cell), self.answers.get(cell, answer)
            is_same = files == self.files or old.digest == answer.digest
            if not old.first_digest:
                is_same |= old.digest == answer.first_digest != ""
            if not is_same:
                self.set_aside(cell, ANSWER, grade, comment)
            elif not (old.first_digest or answer.was_whole or old.digest == answer.digest):
                self.set_aside(cell, UNSEEN, grade, comment)
            elif grade and grade.manual_score is not None and old.passes != answer.passes:
                grade.needs_manual_grade = True  # The tests have moved the automatic mark under it.
            self.answers[cell] = answer
            self._put_back(cell, grade, comment)
        self.files = files

    def set_aside(self, cell: str, changed: str, grade: Grade | None, comment: Comment | None = None) -> None:
        given: dict[str, Any] = {}
        if grade and (grade.manual_score is not None or grade.extra_credit):
            given = {"score": grade.manual_score, "extra": grade.extra_credit, "points": grade.max_score}
            grade.manual_score = grade.extra_credit = None
            grade.needs_manual_grade = True
        if comment and comment.manual_comment:
            given["comment"], comment.manual_comment = comment.manual_comment, None
        if given:
            answer = self.answers.get(cell, Answer())
            self.aside.append(SetAside(cell, changed, answer.digest, answer.text, **given))

    def _put_back(self, cell: str, grade: Grade | None, comment: Comment | None) -> None:
        for old in reversed(self.earlier(cell)):
            is_free = not (old.comment and comment and comment.manual_comment)
            if old.points is not None:
                is_free &= bool(grade and grade.manual_score is None and grade.max_score == old.points)
            answer = self.answers[cell]
            was_read_first = answer.was_whole and old.digest == answer.first_digest != ""
            if is_free and (old.digest == answer.digest or was_read_first):
                self.aside.remove(old)
                if grade and old.points is not None:
                    grade.manual_score, grade.extra_credit, grade.needs_manual_grade = (
                        old.score,
                        old.extra,
                        False,
                    )
                if comment and old.comment:
                    comment.manual_comment = old.comment

    def earlier(self, cell: str) -> list[SetAside]:
        return [old for old in self.aside if old.cell == cell]


def answers_in(notebook: Mapping[str, Any]) -> dict[str, Answer]:
    """What each cell's mark or comment is about, in an autograded notebook."""
    record, answers = Record.of(notebook), {}
    about: list[Any]
    for cell in notebook["cells"]:
        kind = cell["metadata"].get("nbgrader", {})
        name, exercise = kind.get("grade_id", ""), exercise_of(kind.get("grade_id", ""))
        if record.cause:
            text, about = "", [record.files_digest]
        elif kind.get("grade") and kind.get("solution"):
            text = record.written.get(name, "")
            about = [text.split(), cell.get("attachments") or {}]
        else:
            # A helper in another cell is part of the answer too, and shows in the tests that it passes.
            text = record.answers.get(exercise, "")
            lines = [line.rstrip() for line in text.splitlines() if line.strip()]
            about = [lines, [test for test in record.passed if exercise_of(test) == exercise]]
        if kind.get("grade") or kind.get("solution") or kind.get("task"):
            first = cell["metadata"].get(FIRST_READING, {})
            answers[name] = Answer(
                answer_digest(about),
                text[:MAX_SHOWN] if kind.get("solution") else "",
                name in record.passed,
                first.get("digest", ""),
                first.get("was_whole", True),
            )
    return answers
