"""`course marks`."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.commands import console
from course_utils.commands.console import plain_errors, printable
from course_utils.errors import CourseError


@plain_errors
def marks(out: Annotated[Path, typer.Option(help="The CSV.")] = Path("term.csv")) -> None:
    """Write the term's marks: a row for each student, a column for each assignment, and a weighted total."""
    from autograder.authoring.load import load_assignment
    from autograder.cells import masters
    from autograder.course_file import SETTINGS, read_weights
    from autograder.gradebook.database import held
    from autograder.gradebook.enrolment import known_students
    from autograder.intake.submitted import students_of
    from autograder.outputs import write_output
    from autograder.reports.marks_csv import refuse_other_file
    from autograder.reports.read_results import Reader
    from autograder.reports.term_csv import doubles, term_csv, total, withhold_totals
    from autograder.settings import open_course

    course = open_course(root := Path.cwd())
    refuse_other_file(out)
    given = read_weights(root, names := [path.stem for path in masters(root)])
    sent = {name: students for name in names if (students := students_of(course, name))}
    if not sent:
        raise CourseError("Nothing has been handed in yet. Run `course grade` first.")
    if given and (lacking := sent.keys() - given.keys()):
        raise CourseError(
            f"{SETTINGS} has no weight for {', '.join(sorted(lacking))}. To leave one out, give it 0."
        )
    assignments = [load_assignment(course, name, course.config) for name in sent]
    weights = {one.name: given.get(one.name, sum(one.points.values())) for one in assignments}
    if not any(weights.values()):
        raise CourseError(f"Every assignment that was handed in has the weight 0 in {SETTINGS}.")

    with held(course):
        known = known_students(course)
        everyone = {*(s.id for s in known), *(s for students in sent.values() for s in students)}
        students = sorted(everyone - set(course.student_id_exclude.split(",")))
        reader = Reader(course, assignments, course.config)
        columns = [reader.results(name, students) for name in sent]
    term = {
        student: dict(zip(sent, row, strict=True)) for student, *row in zip(students, *columns, strict=True)
    }
    withhold_totals(term, pairs := doubles(term, known))
    write_output(root, out, term_csv(term, weights))

    shares = ", ".join(f"{name} {100 * w / sum(weights.values()):.3g}%" for name, w in weights.items())
    lines = [f"The total is out of 100: {shares}" + ("." if given else ", by their points.")]
    lines += [f"not counted, since nobody has handed it in: {name}" for name in given if name not in sent]
    lines += [
        f"no total yet: {s}: {name}: {result.not_final}"
        for s, results in term.items()
        for name, result in results.items()
        if weights[name] and result.not_final and total({name: result}, weights) is None
    ]
    lines += [
        f"{a} and {b} may be one student. Grade their work again with one roster. "
        "If they are two, give each their own address in it."
        for a, b in pairs
    ]
    console.out.print(printable("\n".join([*lines, f"marks: {out}"])))
