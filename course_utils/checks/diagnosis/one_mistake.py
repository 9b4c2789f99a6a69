"""Find one mistake that explains all of an answer's failures. The strongest evidence is tried first.

1. A specific edit, such as adding a missing `keepdim`, makes the answer right.
2. A known wrong answer gives the same wrong results on every subtest.
3. An edit of a common slip, such as `<` for `<=`, makes the answer right.
4. A known wrong answer raises the same errors on the same subtests. Different mistakes can do that.
5. Some other small edit, such as another variable, makes the answer right.
"""

from course_utils.checks.diagnosis.edits.ranks import Tier
from course_utils.checks.diagnosis.finding import Finding
from course_utils.checks.diagnosis.repair_search import RepairSearch
from course_utils.checks.diagnosis.signatures import (
    RAISED,
    has_two_mistakes,
    load_signatures,
    match_exactly,
    signature_of,
)
from course_utils.checks.wording import is_cause

# These errors mostly come from a missing special case. A weak edit would only avoid that case.
UNGUARDED = ("symptom.empty", "symptom.zero-division")
MOVES = ("slip.not-indented", "slip.indented-too-far", "slip.reset-in-loop")
PART_REMOVALS = ("slip.needless-condition", "slip.needless-call")


def find_one_mistake(search: RepairSearch, reserve: float) -> Finding | None:
    """Try each kind of evidence in turn. Leave the share `reserve` of the budget for a later search."""
    if search.passes_without_decorator():
        return Finding("slip.decorator", search.first)
    if search.passes_without_state():
        return Finding("slip.keeps-state", search.first)
    if finding := find_repair(search, reserve, Tier.SPECIFIC):
        return finding
    signature, known = signature_of(search.outcomes), load_signatures(search.probe.exercise)
    matched = match_exactly(signature, known)
    has_more = has_two_mistakes(search.probe.exercise, signature)
    if matched and not any(outcome.startswith(RAISED) for outcome in signature):
        return Finding(matched, search.first, has_more=has_more)
    # A check names a cause from one input. We trust it if the other inputs agree, or if nobody knows them.
    named = search.failure.cause
    expected = [list(mistake) for cause, mistake in known if cause == named]
    if is_cause(named) and not named.startswith("slip.") and (not expected or signature in expected):
        return Finding(named, search.first, has_more=has_more)
    return (
        find_repair(search, reserve, Tier.COMMON)
        or (Finding(matched, search.first, has_more=has_more) if matched else None)
        or find_repair(search, reserve, Tier.GENERAL)
        or (None if named in UNGUARDED else find_repair(search, reserve, Tier.WEAK))
    )


def find_repair(search: RepairSearch, reserve: float, tier: Tier) -> Finding | None:
    """Find the first edit of a tier that makes the answer right, and others with its cause that do so too."""
    best = next(search.repairs((edit for edit in search.edits if edit.tier is tier), reserve), None)
    if not best:
        return None
    # If the code around the edit can be left out, then the edit has only made that code harmless.
    removals = [*PART_REMOVALS] if tier > Tier.SPECIFIC else []
    removals += ["slip.needless-line"] if tier > Tier.COMMON or best.cause in MOVES else []
    around = (edit for edit in search.edits if edit.cause in removals and best.is_within(edit.node))
    best = next(search.repairs(around, reserve), best)
    rivals = [edit for edit in search.edits if edit.cause == best.cause and edit.node is not best.node]
    return Finding.of_edits([best, *search.repairs(rivals, reserve)], search.program, search.first)
