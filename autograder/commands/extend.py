"""`course extend`."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.console import out, plain_errors, printable


@plain_errors
def extend(
    assignment: Annotated[str, typer.Argument(help="Such as 04_softmax.")],
    student: Annotated[str, typer.Argument(help="An id, as in the CSV, or a team's name.")],
    days: Annotated[
        float, typer.Option(min=0, max=366, help="From the due date. 0 takes an extension back.")
    ],
) -> None:
    """Give a student or a team more time. The next `course grade` or `course marks` follows it."""
    from autograder.classroom import lateness
    from autograder.classroom.gradebook import gradebook, held
    from autograder.classroom.submitted import Receipt, folder_of, students_of
    from autograder.settings import open_course

    course, name = open_course(Path.cwd()), Path(assignment).name
    teams = {s: Receipt.read(folder_of(course, s, name)).team for s in students_of(course, name)}
    members = [] if student in teams else [s for s, team in teams.items() if team == student]
    with held(course), gradebook(course) as book:
        for one in members or [student]:
            out.print(printable(f"{one}: {name} is due on {lateness.extend(book, name, one, days)}"))
