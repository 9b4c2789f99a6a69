"""From a failure to its cause, where the evidence singles one out. In order:

1. a slip that the failure shows by itself, such as a name that was never imported
2. a slip that can be seen in a call or a line, and with which, once it is undone, the checks pass
3. a known mistake that gives the same wrong results on many inputs
4. any other small change with which the checks pass

Failing those there is no cause, and the student gets the symptom, or the question that the case asks.
"""

import warnings
from collections.abc import Sequence

from course_utils.checks.diagnosis.calls import call_repairs
from course_utils.checks.diagnosis.copies import Original
from course_utils.checks.diagnosis.edits import edit_repairs
from course_utils.checks.diagnosis.in_place import changing_line
from course_utils.checks.diagnosis.lab import Lab
from course_utils.checks.diagnosis.repair import Repair
from course_utils.checks.diagnosis.signatures import known_mistake, recorded, signature
from course_utils.checks.own_code import place
from course_utils.checks.probe import Probe
from course_utils.checks.register import Step, Survey

# Edits that say more than a known mistake's description does, and then those that say less. The first wins.
SHARP = """
    keeps-state return-in-loop missing-return dropped-result list-for-tuple compares-for-assigns not-called
    is-for-equals truthiness append-or-extend no-progress reset-in-loop overwrites indented-too-far
    not-indented not-reset values-or-indices elementwise-or-matrix division wrong-order shared-list
    not-passed-on strips-characters replaces-all compares-not-lengths python-reduction
    changed-list equals-nan conditional-scope break-for-continue not-raised adds-in-place
""".split()  # noqa: SIM905
BLUNT = """
    first-for-last wrong-axis transpose missing-dimension precedence accumulates continue-for-break
    loop-exit missing-else inside-if outside-if boundary wrong-end wrong-function and-or sign reversed-test
    reversed-flag swapped off-by-one wrong-operator hard-coded line-order needless-line
    reused-name wrong-variable
""".split()  # noqa: SIM905
# These errors are a slip as often as they are the consequence of one, so experiments come first.
UNSURE = ("slip.python-on-tensor", "slip.used-none", "slip.joins-unlike", "slip.unassigned", "slip.ragged")
# The same for changes to calls. A blunt one can pass by chance, or by making a harmful call do nothing.
SHARP_CALLS = """
    dropped-result missing-keepdim needless-keepdim bare-squeeze missing-axis fixed-axis missing-generator
    missing-softmax
""".split()  # noqa: SIM905
BLUNT_CALLS = ["wrong-order", "wrong-axis", "needless-softmax", "needless-call"]
IN_PLACE = ("slip.changes-tensor", "slip.changes-argument")


def explain(probe: Probe, steps: Sequence[Step], found: Survey) -> tuple[str, str]:
    """The id of the first failure's cause or else its symptom, and the line at fault. Either may be ""."""
    step, failure = next((step, failure) for step, failure in found.items() if failure)
    if failure.cause in IN_PLACE and failure.trial:
        return failure.cause, changing_line(failure.trial)
    if failure.cause.startswith("slip.") and failure.cause not in UNSURE:
        return failure.cause, ""

    lab, original = Lab(probe, steps, found), Original(probe.answer)
    with warnings.catch_warnings(action="ignore"):
        calls = list(call_repairs(lab.probe, step))
        if repair := lab.best(_among(calls, SHARP_CALLS), partly=True):
            return _told(repair, probe)
        edits = [*original.forgetting(), *edit_repairs(original)]
        if repair := lab.first_edit(_among(edits, SHARP)):
            return _told(repair, probe)
        repair = lab.best(_among(calls, BLUNT_CALLS))
        is_written = failure.cause and not failure.cause.startswith(("symptom.", "slip."))  # In the check.
        if (
            cause := failure.cause
            if is_written
            else known_mistake(signature(found), recorded(probe.exercise))
        ):
            return cause, _told(repair, probe)[1] if repair else ""
        if repair := repair or lab.first_edit(_among(edits, BLUNT)):
            return _told(repair, probe)
    return failure.cause, ""


def _among(repairs: Sequence[Repair], causes: Sequence[str]) -> list[Repair]:
    return [repair for cause in causes for repair in repairs if repair.cause == f"slip.{cause}"]


def _told(repair: Repair, probe: Probe) -> tuple[str, str]:
    return repair.cause, place(repair.code, repair.line, probe.answer) if repair.code else ""
