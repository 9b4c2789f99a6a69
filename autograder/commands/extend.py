"""`course extend`."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.commands.console import out, plain_errors, printable


@plain_errors
def extend(
    assignment: Annotated[str, typer.Argument(help="Such as 04_softmax.")],
    student: Annotated[str, typer.Argument(help="An id, as in the CSV, a name or a team.")],
    days: Annotated[
        float, typer.Option(min=0, max=366, help="From the due date. 0 takes an extension back.")
    ],
) -> None:
    """Give a student or a team more time. The next `course grade` or `course marks` follows it."""
    from autograder.gradebook import late_penalty
    from autograder.gradebook.database import gradebook, held
    from autograder.gradebook.enrolment import known_students
    from autograder.intake.senders import Sender
    from autograder.intake.student_ids import named
    from autograder.intake.submitted import receipts_of
    from autograder.settings import open_course

    course, name = open_course(Path.cwd()), Path(assignment).name
    receipts = receipts_of(course, name)
    with held(course), gradebook(course) as book:
        for one in named(Sender(student), [], known_students(course), receipts, name).ids:
            out.print(printable(f"{one}: {name} is due on {late_penalty.extend(book, name, one, days)}"))
