"""The public checks, one module an assignment, and the `Probe` that they share with the hidden tests.

No function here solves an exercise. Expected values are written out, or a case is built backwards from its
answer.
"""

from course_utils.checks import softmax
from course_utils.checks.diagnosis import CheckFailed, Diagnosis
from course_utils.checks.probe import Probe
from course_utils.checks.runner import CHECKS, check

__all__ = ["CHECKS", "CheckFailed", "Diagnosis", "Probe", "check", "softmax"]
