"""The public checks, one module an assignment, and the `Probe` that they share with the hidden tests.

No function here solves an exercise. Expected values are written out, or a case is built backwards from its
answer.
"""

from importlib import import_module

from course_utils.checks.diagnosis import CheckFailed, Diagnosis
from course_utils.checks.overview import progress
from course_utils.checks.probe import Probe
from course_utils.checks.runner import CHECKS, check

__all__ = ["CHECKS", "CheckFailed", "Diagnosis", "Probe", "check", "progress"]

# Importing an assignment's module registers its checks.
for _assignment in ("tokens", "embeddings", "heads", "softmax", "decoding", "adaptive_tokenization"):
    import_module(f"{__name__}.{_assignment}")
