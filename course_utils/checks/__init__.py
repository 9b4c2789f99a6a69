"""The public checks that students run, and the `Probe` with which they and the hidden tests call an answer.

Nothing here solves an exercise, because students can read it. Expected values are written out, or a case is
built backwards from its result. Marks and the sandbox are not here, but in `course_utils.execution`.

Read probe.py first, then softmax/probabilities.py as an example, then runner.py.
docs/exercises.md shows how to add an exercise.

    probe.py            call an answer, and assert something about the result
    registry.py         `@checks`, which registers a written check
    generated.py        `@cases`, which registers a generator of random cases
    combined_aspects.py test aspects together, without taking marks twice for one mistake
    bans.py             forbid ready-made functions
    draws.py            assert that random draws follow a distribution
    gradients.py        assert that a gradient is right
    runner.py           `check(answer)`
    progress_report.py  `progress()`
    subtests.py         run all of an exercise's written checks and generated cases
    observation.py      record what one call returned, raised and printed
    student_code.py     tell the student's code from libraries, and stop it when it runs too long
    compare.py          find how a result differs from the expected one
    failure.py          the exceptions, and the layout of their messages
    showing.py          format values and calls for those messages
    trial_input.py      the arguments of one call
    syntax_tree.py      change a copy of a syntax tree
    diagnosis/          find the cause of a failure
    wording/            the text of every message, by id
    own/                an instructor's own checks

Each other folder holds the checks of one assignment. A check's function name is part of the id of its
question in wording/, and diagnosis/signatures/ depends on the order of the checks.
"""

import pkgutil
from importlib import import_module
from pathlib import Path

from course_utils.checks.bans import rule_out_libraries
from course_utils.checks.failure import CheckFailed, Diagnosis
from course_utils.checks.own import FOLDER, load_folder
from course_utils.checks.probe import Probe
from course_utils.checks.progress_report import progress
from course_utils.checks.registry import CHECKS
from course_utils.checks.runner import check
from course_utils.folders import course_root

__all__ = ["CHECKS", "CheckFailed", "Diagnosis", "Probe", "check", "progress"]

# Importing a module registers its checks, so a new module needs no line here.
for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
# Every exercise of the course bans libraries such as transformers. An instructor decides for their own.
for _exercise, _checks in CHECKS.items():
    if not all(_check.__module__.startswith(f"{__name__}.own.") for _check in _checks):
        rule_out_libraries(_exercise)
if _root := course_root(Path.cwd()):
    load_folder(_root / FOLDER)
