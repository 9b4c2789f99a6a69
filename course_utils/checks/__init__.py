"""The public checks, one module an assignment, and the `Probe` that they share with the hidden tests.

No function here solves an exercise. Expected values are written out, or a case is built backwards from its
answer.
"""

import pkgutil
from importlib import import_module
from pathlib import Path

from course_utils.checks import own
from course_utils.checks.failure import CheckFailed, Diagnosis
from course_utils.checks.overview import progress
from course_utils.checks.probe import Probe
from course_utils.checks.register import CHECKS
from course_utils.checks.runner import check
from course_utils.folders import course_root

__all__ = ["CHECKS", "CheckFailed", "Diagnosis", "Probe", "check", "progress"]

# Importing a module registers its checks, so a new assignment's needs no line here.
for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
if _root := course_root(Path.cwd()):
    own.load_folder(_root / own.FOLDER)
