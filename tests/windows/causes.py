"""Print, as JSON, the cause that `check` gives to a spread of wrong answers.

`make test-windows` runs this on Linux and on Windows, and compares the two.
"""

import json

from autograder.answers import Kind, known_answers
from course_utils.checks import CheckFailed
from course_utils.checks.diagnosis import trial_copy
from course_utils.checks.runner import check_as
from tests.assignments.typing_in import master_cells, notebook_with

KNOWN_PER_EXERCISE, SLIPS_PER_EXERCISE = 2, 2
# Changes to a reference solution. Most of their causes are found only by the search for a repair.
SLIPS = [
    ("raise ValueError", "ValueError"),
    (", keepdim=True", ""),
    (" += ", " = "),
    (".append(", ".extend("),
    (" + 1", ""),
    (" - 1", ""),
    ("dim=-1)", "dim=0)"),
    (" == ", " != "),
    ("\n    return ", "\n    "),
]


def wrong_answers(exercise, solution):
    """Yield the name and the function of some known wrong answers, and of some slips in the solution."""
    known = [answer for answer in known_answers(exercise) if answer.kind is Kind.WRONG]
    for answer in known[:: max(len(known) // KNOWN_PER_EXERCISE, 1)][:KNOWN_PER_EXERCISE]:
        yield answer.name, answer.function
    for right, wrong in [slip for slip in SLIPS if slip[0] in solution][:SLIPS_PER_EXERCISE]:
        source = wrong.join(solution.rsplit(right, 1))
        yield f"{wrong!r} for {right!r}", notebook_with(exercise, source)[exercise]


def cause_of(exercise, answer):
    try:
        check_as(exercise, answer)
    except CheckFailed as failure:
        return failure.cause
    return "passes"


if __name__ == "__main__":
    trial_copy.MAX_SECONDS = trial_copy.MAX_WALL_SECONDS = (
        600  # A busy machine must not decide the comparison.
    )
    causes = {
        f"{exercise}: {name}": cause_of(exercise, answer)
        for exercise, (_, solution) in master_cells().items()
        for name, answer in wrong_answers(exercise, solution)
    }
    print(json.dumps(causes, indent=0))
