"""Find the edits that get an answer further without making it right. One of them may fix one slip of two."""

import builtins
from dataclasses import dataclass
from enum import IntEnum

from course_utils.checks.compare import Tolerance, matches
from course_utils.checks.diagnosis.data_flow import result_dependencies
from course_utils.checks.diagnosis.edits.find import Edit
from course_utils.checks.diagnosis.edits.ranks import RANK, Tier
from course_utils.checks.diagnosis.repair_search import RepairSearch
from course_utils.checks.diagnosis.signatures import MAX_SUBTESTS, hash_outcome, load_signatures
from course_utils.checks.diagnosis.stages import Stage, count_wrong_parts, stage_of
from course_utils.checks.diagnosis.trial_copy import Copy, crashed_lines
from course_utils.checks.failure import ENDLESS
from course_utils.checks.subtests import Outcomes, Subtest

SAMPLE_SIZE = 8  # An edit is first judged on about this many failed subtests, and on as many that passed.
SIMPLE_CASES = 2  # If no edit helps on the first failed subtest, all are tried on this many simple ones.
WRITTEN_CHECK_SIZE = 20  # A written check counts as simple as a generated case with this many choices.
FIXED_PER_BROKEN = 4  # Two slips can cancel out on a few inputs, so fixing one of them may break those.
KEPT_FOR_LATER = 0.3  # The share of the budget that this search leaves unused.


class Progress(IntEnum):
    """How much further an edited copy gets on one subtest."""

    NONE = 0
    LATER_ERROR = 1
    LATER_STAGE = 2
    LATER_CALL = 3  # A written check makes several calls, and the copy passes more of them.
    KNOWN_RESULT = 4  # The copy gives the result of a known wrong answer.
    PASSES = 5


@dataclass(frozen=True)
class HelpfulEdit:
    """An edit, and how it does on a sample of the subtests."""

    edit: Edit
    leaves_known_mistake: bool
    fixed: int
    progress: Progress

    def sort_key(self) -> tuple[int, ...]:
        return not self.leaves_known_mistake, -self.fixed, -self.progress, RANK[self.edit.cause]


class HelpfulEditSearch:
    """A second look at the edits that a `RepairSearch` has tried. `failed` and `passed` are the sample."""

    def __init__(self, search: RepairSearch) -> None:
        self.search = search
        hashed = search.subtests[:MAX_SUBTESTS]
        signatures = (signature for _, signature in load_signatures(search.probe.exercise))
        self.known = [dict(zip(hashed, one, strict=True)) for one in signatures if len(one) == len(hashed)]
        # A simple case tends to show only one of the mistakes.
        self.simple = sorted(list(search.failures)[1:], key=_size)[:SIMPLE_CASES]
        self.failed = list(dict.fromkeys([search.first, *self.simple, *_spread(list(search.failures))]))
        self.passed = _spread([subtest for subtest in search.outcomes if subtest not in search.failures])

    def find(self) -> list[Edit]:
        """List the helpful edits, the most promising first."""
        search, found = self.search, list[HelpfulEdit]()
        waiting = [edit for edit in search.copies if edit.tier < Tier.WEAK and not self._does_harm(edit)]
        for subtest in (search.first, *self.simple):
            for edit in list(waiting):
                if not search.budget.has_more_than(KEPT_FOR_LATER):
                    break
                if progress := self.progress(search.copies[edit], subtest):
                    waiting.remove(edit)
                    found += filter(None, [self._judge(edit, progress)])
            if any(helpful.leaves_known_mistake or helpful.fixed > SIMPLE_CASES for helpful in found):
                break
        return [helpful.edit for helpful in sorted(found, key=HelpfulEdit.sort_key)]

    def _does_harm(self, edit: Edit) -> bool:
        """Tell whether an edit brings an endless loop or an error to the first failed subtest."""
        after = self.search.copies[edit].outcomes[self.search.first]
        is_new_error = stage_of(after) is Stage.ERROR < stage_of(self.search.failure)
        return is_new_error or bool(after and after.cause == ENDLESS)

    def progress(self, copy: Copy, subtest: Subtest) -> Progress:
        """Say how much further a copy gets on a subtest that the answer fails."""
        search = self.search
        before, after = search.failures[subtest], copy.run(subtest, search.first_call_steps)
        if after is None or after.cause == ENDLESS:
            return Progress.NONE if after else Progress.PASSES
        if stage_of(after) > Stage.ERROR:
            outcome = hash_outcome(after)
            if outcome != hash_outcome(before) and any(one.get(subtest) == outcome for one in self.known):
                return Progress.KNOWN_RESULT
        if before.cause != ENDLESS:
            search.unedited.run(subtest)
            if more_calls := copy.calls[subtest] - search.unedited.calls[subtest]:
                return Progress.LATER_CALL if more_calls > 0 else Progress.NONE
        if stage_of(after) > stage_of(before):
            return Progress.LATER_STAGE
        is_later = crashed_lines(after) > crashed_lines(before) and len(copy.lines) > len(search.lines)
        return Progress.LATER_ERROR if is_later and stage_of(before) is Stage.ERROR else Progress.NONE

    def _judge(self, edit: Edit, progress: Progress) -> HelpfulEdit | None:
        """Run a copy on the sample. Return None if its edit does not look like the repair of a slip."""
        search, copy, known = self.search, self.search.copies[edit], self.known
        fixed = broken = 0
        for subtest in [*self.failed[:3], *self.passed, *self.failed[3:]]:
            failure = copy.run(subtest, 4 * search.first_call_steps)
            fixed += not failure and subtest in search.failures
            broken += bool(failure) and subtest not in search.failures
            if broken > min(fixed, 1) or (failure and failure.cause == ENDLESS):
                return None
            outcome = hash_outcome(failure) if known else ""
            known = [one for one in known if one.get(subtest, outcome) == outcome]
            if not (known or fixed or subtest in self.failed[:2]):
                break
        # Leaving work out turns any answer into a known one that omits that work. So that is no progress.
        is_further = fixed or stage_of(copy.outcomes[search.first]) > stage_of(search.failure)
        if "needless" in edit.cause and not is_further:
            return None
        return HelpfulEdit(edit, bool(known), fixed, progress)


def search_after(search: RepairSearch, edit: Edit) -> RepairSearch | None:
    """Return the search for what is still wrong after an edit, or None if the edit only hides a fault."""
    copy = search.copies[edit]
    outcomes = None if _discards_work(search, edit) else copy.run_all(search.subtests)
    if not outcomes or not any(outcomes.values()):
        return None
    if search.avoids_code(edit) or _acts_as_removal(search, edit):
        return None
    fixed = sum(not outcomes[subtest] for subtest in search.failures)
    broken = sum(bool(outcomes[subtest]) and not failure for subtest, failure in search.outcomes.items())
    # Code whose removal breaks a subtest was doing something right. It needs a repair, and not removal.
    if FIXED_PER_BROKEN * broken > fixed or (broken and "needless" in edit.cause):
        return None
    if not fixed and edit.tier > Tier.SPECIFIC and added_wrong_parts(search.outcomes, outcomes) > 0:
        return None
    return RepairSearch(search.probe, search.subtests, outcomes, copy.program, search.budget)


def added_wrong_parts(before: Outcomes, after: Outcomes) -> int:
    """Count how many more parts of the results are wrong after an edit, on the inputs of both runs."""
    pairs = ((old, after[subtest]) for subtest, old in list(before.items())[: 2 * SAMPLE_SIZE])
    return sum(
        count_wrong_parts(new.evidence, new.expected) - count_wrong_parts(old.evidence, old.expected)
        for old, new in pairs
        if old and new and stage_of(old) is stage_of(new) is Stage.WRONG_VALUE
        if matches(old.expected, new.expected, Tolerance())
    )


def _acts_as_removal(search: RepairSearch, edit: Edit) -> bool:
    """Tell whether an edit gives the same results as leaving its statement out, as a reversed guard can."""
    sample = _spread(list(search.subtests))

    def results(edit: Edit) -> list[str]:
        return [hash_outcome(search.copy_with(edit).run(subtest)) for subtest in sample]

    removals = [one for one in search.edits if one.cause == "slip.needless-line" and edit.is_within(one.node)]
    is_change = edit.tier > Tier.SPECIFIC and "needless" not in edit.cause
    return is_change and any(results(removal) == results(edit) for removal in removals)


def _discards_work(search: RepairSearch, edit: Edit) -> bool:
    """Tell whether an edit cuts the result off from a variable, and so from the faults in that variable."""
    old, new = (
        one.definitions[edit.definition].tree for one in (search.program, search.copies[edit].program)
    )
    lost = result_dependencies(old) - result_dependencies(new)
    return bool(lost - search.program.namespace.keys() - vars(builtins).keys())


def _size(subtest: Subtest) -> int:
    return len(subtest.draw.choices) if subtest.draw else WRITTEN_CHECK_SIZE


def _spread(subtests: list[Subtest]) -> list[Subtest]:
    """Pick about `SAMPLE_SIZE` subtests, at even distances."""
    return subtests[:: len(subtests) // SAMPLE_SIZE + 1]
