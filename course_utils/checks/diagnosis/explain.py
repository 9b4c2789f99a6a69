"""Find the cause of a failure, from the first of these kinds of evidence that applies.

1. The failure itself shows a slip, such as a name that was never imported.
2. The checks pass after a specific repair, such as adding a missing `keepdim`.
3. A known wrong answer gives the same wrong results on many inputs.
4. The checks pass after a generic repair, such as swapping two lines.

If none applies, the student gets the symptom, or the question that the check asks.
"""

import warnings
from collections.abc import Sequence

from course_utils.checks.diagnosis.answer_copy import AnswerCopier
from course_utils.checks.diagnosis.call_repairs import call_repairs
from course_utils.checks.diagnosis.in_place import find_changing_line
from course_utils.checks.diagnosis.repair_search import Repair, RepairSearch
from course_utils.checks.diagnosis.signatures import load_signatures, match_signature, signature_of
from course_utils.checks.diagnosis.source_repairs import source_repairs
from course_utils.checks.probe import Probe
from course_utils.checks.student_code import describe_line
from course_utils.checks.subtests import Outcomes, Subtest

# The causes of repairs, without `slip.`, in the order in which they are tried. A specific one tells the
# student more than a known wrong answer's description does. A generic one may pass by accident.
SPECIFIC_EDITS = """
    keeps-state return-in-loop missing-return dropped-result list-for-tuple compares-for-assigns not-called
    is-for-equals truthiness append-or-extend no-progress reset-in-loop overwrites indented-too-far
    not-indented not-reset values-or-indices elementwise-or-matrix division wrong-order shared-list
    not-passed-on strips-characters replaces-all compares-not-lengths python-reduction
    changed-list equals-nan conditional-scope break-for-continue not-raised adds-in-place
""".split()  # noqa: SIM905
GENERIC_EDITS = """
    first-for-last wrong-axis transpose missing-dimension precedence accumulates continue-for-break
    loop-exit missing-else inside-if outside-if boundary wrong-end wrong-function and-or sign reversed-test
    reversed-flag swapped off-by-one wrong-operator hard-coded line-order needless-line
    reused-name wrong-variable
""".split()  # noqa: SIM905
SPECIFIC_CALLS = """
    dropped-result missing-keepdim needless-keepdim bare-squeeze missing-axis fixed-axis missing-generator
    missing-softmax
""".split()  # noqa: SIM905
GENERIC_CALLS = ["wrong-order", "wrong-axis", "needless-softmax", "needless-call"]
# These errors often follow from another slip, so repairs are tried before one of them is named.
INDIRECT = ("slip.python-on-tensor", "slip.used-none", "slip.joins-unlike", "slip.unassigned", "slip.ragged")
IN_PLACE = ("slip.changes-tensor", "slip.changes-argument")


def find_cause(probe: Probe, subtests: Sequence[Subtest], outcomes: Outcomes) -> tuple[str, str]:
    """Return the id of the first failure's cause or symptom, and the line at fault. Either may be empty."""
    subtest, failure = next((subtest, failure) for subtest, failure in outcomes.items() if failure)
    if failure.cause in IN_PLACE and failure.trial:
        return failure.cause, find_changing_line(failure.trial)
    if failure.cause.startswith("slip.") and failure.cause not in INDIRECT:
        return failure.cause, ""

    def line_of(repair: Repair | None) -> str:
        return describe_line(repair.code, repair.line, probe.answer) if repair and repair.code else ""

    search, copier = RepairSearch(probe, subtests, outcomes), AnswerCopier(probe.answer)
    with warnings.catch_warnings(action="ignore"):
        calls = list(call_repairs(search.probe, subtest))
        if repair := search.try_in_process(_select(calls, SPECIFIC_CALLS), allow_partial=True):
            return repair.cause, line_of(repair)
        edits = list(source_repairs(copier))
        if repair := search.try_in_fork(_select(edits, SPECIFIC_EDITS)):
            return repair.cause, line_of(repair)
        repair = search.try_in_process(_select(calls, GENERIC_CALLS))
        if failure.cause and not failure.cause.startswith(("symptom.", "slip.")):  # The check named a cause.
            return failure.cause, line_of(repair)
        if cause := match_signature(signature_of(outcomes), load_signatures(probe.exercise)):
            return cause, line_of(repair)
        if repair := repair or search.try_in_fork(_select(edits, GENERIC_EDITS)):
            return repair.cause, line_of(repair)
    return failure.cause, ""


def _select(repairs: Sequence[Repair], causes: Sequence[str]) -> list[Repair]:
    """Keep the repairs that have these causes, in the order of the causes."""
    return [repair for cause in causes for repair in repairs if repair.cause == f"slip.{cause}"]
