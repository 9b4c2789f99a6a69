"""Find one of several mistakes in an answer, when no single mistake explains all of its failures.

Fixing one mistake leaves an answer with only the others. So we look for edits that get the answer further,
and then try to explain what is left. The strongest evidence is tried first.

1. After a specific edit, the answer gives exactly the results of a known wrong answer.
2. A known wrong answer gives the same values wherever it does harm, and the answer also fails elsewhere.
3. After any other edit, the answer gives exactly the results of a known wrong answer.
4. After an edit, a second edit makes the answer right.
5. A known wrong answer gives many of the same results.
6. An edit fixes many subtests, or a specific edit removes the error.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from course_utils.checks.diagnosis.edits.find import Edit
from course_utils.checks.diagnosis.edits.ranks import Tier
from course_utils.checks.diagnosis.finding import Finding
from course_utils.checks.diagnosis.helpful_edits import HelpfulEditSearch, added_wrong_parts, search_after
from course_utils.checks.diagnosis.one_mistake import find_one_mistake
from course_utils.checks.diagnosis.repair_search import RepairSearch
from course_utils.checks.diagnosis.signatures import (
    PASSED,
    RAISED,
    PartialMatch,
    hash_outcome,
    load_signatures,
    match_exactly,
    match_in_part,
    signature_of,
)
from course_utils.checks.diagnosis.stages import Stage, stage_of
from course_utils.checks.diagnosis.trial_copy import crashed_lines
from course_utils.checks.failure import ENDLESS

MAX_FOLLOWED = 6  # The number of helpful edits whose remaining mistake is searched for.
MIN_FIXED = 8  # An edit that fixes this many subtests is evidence by itself.
# These edits correct a dimension, a position or a type, and leave all of the student's code in use.
KEEP_ALL_CODE = [
    f"slip.{cause}"
    for cause in """
        wrong-size wrong-axis transpose transpose-all indexes-wrong-axis missing-dimension missing-dtype
        boundary off-by-one index-for-slice needs-integers needs-tuple needs-list needs-tensor mask-not-bool
        swapped
    """.split()  # noqa: SIM905
]
# There is only one way to undo these slips. If the answer still fails after it, it has another.
EXACT_REPAIRS = [
    f"slip.{cause}"
    for cause in """
        missing-import misspelt-name missing-self not-stored stub-left-in super-init math-on-tensor
        caret-for-power error-text raises-text wrong-exception assert-for-raise
    """.split()  # noqa: SIM905
]


def fails_elsewhere_without(search: RepairSearch, cause: str) -> bool:
    """Tell whether the edit that undoes this cause gets the answer past its error, to another fault."""
    if cause not in EXACT_REPAIRS:
        return False
    error_line = crashed_lines(search.failure)[-1:]
    outcomes = (copy.outcomes[search.first] for edit, copy in search.copies.items() if edit.cause == cause)
    return any(not after or crashed_lines(after)[-1:] != error_line for after in outcomes)


class PairSearch:
    """The search for one mistake of several. It builds on the edits that `search` has tried."""

    def __init__(self, search: RepairSearch) -> None:
        self.search, self.helpful = search, HelpfulEditSearch(search)
        self.signature, self.known = signature_of(search.outcomes), load_signatures(search.probe.exercise)
        self._followed: dict[Edit, RepairSearch | None] = {}

    def find_first_mistake(self) -> Finding | None:
        """Try each kind of evidence in turn."""
        search, match = self.search, match_in_part(self.signature, self.known)
        is_whole = bool(match and match.share == 1)
        # Different mistakes can raise the same error, so a match of errors yields to any edit.
        is_strong = match and is_whole and not any(self.signature[i].startswith(RAISED) for i in match.alike)
        for edit, rest in self._follow():
            if (
                self._is_known(rest)
                and self._is_credible(edit, rest)
                and (edit.tier is Tier.SPECIFIC or not is_strong)
            ):
                return self._finding_of_edit(edit, rest)
        if match and is_whole:
            return self._finding_of_match(match)
        for edit, rest in self._follow():
            second = find_one_mistake(rest, reserve=0) if search.budget.has_more_than() else None
            if second and (second.at or self._is_credible(edit, rest)):
                return self._finding_of_edit(edit, rest)
        if match:
            return self._finding_of_match(match)
        for edit, rest in self._follow():
            removes_error = stage_of(search.failure) is Stage.ERROR < stage_of(rest.failure)
            fixes_many = len(search.failures) - len(rest.failures) >= MIN_FIXED and self._is_credible(
                edit, rest
            )
            if fixes_many or (removes_error and edit.tier is Tier.SPECIFIC):
                return self._finding_of_edit(edit, rest)
        return None

    def _is_credible(self, edit: Edit, rest: RepairSearch) -> bool:
        """Tell whether an edit's progress can count as evidence.

        Many edits end an error or mend a shape by dropping a part of the code, and so cause the wrong values
        that remain. Others turn one wrong value into another. Such an edit counts only if a second edit
        completes the repair.
        """
        search = self.search
        if edit.tier is Tier.SPECIFIC or search.failure.cause in ("symptom.own-error", ENDLESS):
            return True
        if stage_of(search.failure) < Stage.WRONG_VALUE:
            return edit.cause in KEEP_ALL_CODE
        is_better = (
            len(rest.failures) < len(search.failures) or added_wrong_parts(search.outcomes, rest.outcomes) < 0
        )
        return is_better or edit.tier is Tier.COMMON

    @cached_property
    def _helpful_edits(self) -> list[Edit]:
        return self.helpful.find()

    def _follow(self) -> Iterator[tuple[Edit, RepairSearch]]:
        """Yield the most helpful edits, each with the search for what is still wrong after it."""
        for edit in self._helpful_edits[:MAX_FOLLOWED]:
            if edit not in self._followed and self.search.budget.has_more_than():
                self._followed[edit] = search_after(self.search, edit)
            if rest := self._followed.get(edit):
                yield edit, rest

    def _is_known(self, rest: RepairSearch) -> bool:
        """Tell whether what is left after an edit is a known wrong answer, or only a side effect."""
        is_side_effect = all(stage_of(failure) is Stage.SIDE_EFFECT for failure in rest.failures.values())
        return is_side_effect or bool(match_exactly(signature_of(rest.outcomes), self.known))

    def _finding_of_match(self, match: PartialMatch) -> Finding:
        """Name a known mistake.

        The failures that it leaves may come from a variant of the same mistake. So we claim a second mistake
        only if they are of another stage, if another known mistake gives some of them, or if an edit
        removes them.
        """
        failures, shown = list(self.search.outcomes.values()), match.alike[0]
        left = [i for i, outcome in enumerate(self.signature) if outcome != PASSED and i not in match.alike]
        others = [
            one for cause, one in self.known if cause != match.cause and len(one) == len(self.signature)
        ]
        is_known = any(sum(one[i] == self.signature[i] for i in left) > 1 for one in others)
        is_of_other_stage = any(stage_of(failures[i]) != stage_of(failures[shown]) for i in left)
        remainders = (match_exactly(signature_of(rest.outcomes), self.known) for _, rest in self._follow())
        has_more = is_known or is_of_other_stage or match.cause in remainders
        return Finding(match.cause, self.search.subtests[shown], has_more=has_more)

    def _finding_of_edit(self, edit: Edit, rest: RepairSearch) -> Finding:
        """Name an edit's cause, with a subtest on which the edit makes a difference."""
        search = self.search

        def results(edit: Edit) -> list[str]:
            return [hash_outcome(search.copies[edit].run(subtest)) for subtest in self.helpful.failed]

        alike = [
            one for one in self._helpful_edits if one.cause == edit.cause and results(one) == results(edit)
        ]
        changed = (
            subtest
            for subtest, failure in search.failures.items()
            if hash_outcome(failure) != hash_outcome(rest.outcomes[subtest])
        )
        finding = Finding.of_edits([edit, *alike], search.program, next(changed, search.first), has_more=True)
        if edit.tier is not Tier.SPECIFIC and any(rest.repairs(filter(edit.shares_line, rest.edits))):
            # Two edits to one line may be one repair, which neither of them describes.
            return replace(finding, cause="slip.this-line", part="", has_more=False)
        return finding
