"""Judge a student's notebook as the grader does, with the public checks in place of the hidden tests."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.errors import CourseError, Ungradable
from course_utils.execution.cells import MAX_FILE_BYTES, Cell, read_cells
from course_utils.execution.check_files import check_files, own_checks
from course_utils.execution.code import Code, defined_names, with_answers_as_code
from course_utils.execution.judge import RESCUED, Verdict, judge, public_check
from course_utils.execution.machine import warnings_for_students
from course_utils.execution.outline import originals, read_outline
from course_utils.execution.sandbox.launch import shared_launcher
from course_utils.execution.sandbox.runner import Runner
from course_utils.execution.sandbox.session import Limits, Setup
from course_utils.folders import course_root


@dataclass(frozen=True)
class Report:
    warnings: list[str]
    diagnoses: dict[str, str | None]  # None for an exercise that passes


def check_notebook(
    path: Path, timeout: float, progress: Callable[[str, float], None] = lambda doing, seconds: None
) -> Report:
    """Run a saved notebook and its checks. `progress` is told what is running, and for how long."""
    cells = _read(path)
    original = _original_of(path, cells)
    outline = read_outline(original)
    code = Code(with_answers_as_code(cells, outline), outline)
    cells_of_checks = [outline.setup, *outline.checks.values()]
    checks = check_files(outline.exercises, cells_of_checks, course_root(original.parent))
    setup = Setup(outline.setup, outline.files, own_checks(checks))
    limits = Limits(seconds=min(Limits.seconds, timeout), cell_seconds=timeout)
    tests = {name: [public_check(code, name)] for name in outline.exercises}
    launcher = shared_launcher([], require_containment=False)  # The code is the student's own.
    with Runner(launcher, limits, setup, outline.exercises, progress) as runner:
        verdicts = judge(code, tests, runner)

    diagnoses = {name: None if v.passes else _diagnosis(name, v) for name, v in verdicts.items()}
    told = "\n".join(filter(None, diagnoses.values()))
    first_errors = {s.cell: s.error for s in reversed(code.statements) if s.error}
    unparsed = [error for _, error in sorted(first_errors.items()) if error not in told]
    rescued = [f"{name}: {RESCUED}." for name, verdict in verdicts.items() if verdict.is_rescued]
    return Report([*unparsed, *rescued, *warnings_for_students(code)], diagnoses)


def _read(path: Path) -> list[Cell]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise CourseError(
            f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MB. Clear its outputs and save it."
        )
    try:
        return read_cells(path.read_bytes())
    except Ungradable as cause:
        raise CourseError(f"{path} is not a readable notebook (.ipynb): it {cause}.") from cause


def _original_of(path: Path, cells: Sequence[Cell]) -> Path:
    """The assignment with most of the notebook's answer cells or, failing those, of its functions."""
    ids, names = {cell.grade_id for cell in cells}, defined_names(cells, stubs=True)
    likeness = {}
    for original in originals([path.parent, Path.cwd()]).values():
        exercises = set(read_outline(original, with_files=False).exercises)
        if exercises & (ids | names):
            likeness[original] = len(exercises & ids), len(exercises & names), original.stem in path.name
    if not likeness:
        raise CourseError(f"{path} holds none of the course's exercises. The assignments are in work/.")
    return max(likeness, key=likeness.__getitem__)


def _diagnosis(name: str, verdict: Verdict) -> str:
    [reply] = verdict.replies
    if verdict.cell is None:
        headline = f"{name}: not defined\n  Its cell is missing, has an error, or gives it another name."
    elif reply.error.startswith(f"{name}: "):
        headline = reply.error
    else:
        headline = f"{name}: {reply.hint if verdict.faults else reply.error}"
    machine_warnings = [
        f"This may be due to grading's machine, not to your code: {doubt}"
        for doubt in verdict.machine_warnings
    ]
    return "\n".join(
        [headline, *(textwrap.indent(line, "  ") for line in [*verdict.faults, *machine_warnings])]
    )
