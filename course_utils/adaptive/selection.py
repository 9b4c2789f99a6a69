"""The two ways to find new tokens: the paper's, at the starts of words, and merges inside them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from course_utils.adaptive.choose import choose_sequences
from course_utils.adaptive.inside import continue_merges, count_anywhere
from course_utils.adaptive.samples import draw
from course_utils.adaptive.score import MIN_COUNT, Candidate, score_sequences
from course_utils.adaptive.tokenizers import Ids, kind_of
from course_utils.errors import CourseError

MAX_TEXT = 5_000_000  # characters of each corpus, for merges inside words


class NothingToAdd(CourseError):
    """No sequence in the domain qualifies as a token."""


@dataclass
class Selection:
    tokenizer: Any
    n: int
    score: str
    rule: str
    min_count: int | None
    inside_words: bool

    @property
    def least(self) -> int:
        return MIN_COUNT[self.rule] if self.min_count is None else max(self.min_count, 1)

    def choose(
        self,
        domain: Iterable[str],
        base: Iterable[str],
        domain_counts: Counter[Ids],
        base_counts: Counter[Ids],
    ) -> dict[Ids, Candidate]:
        """The new tokens, best first. Any number of them from the start make a valid vocabulary too."""
        return (
            self._merges(domain, base) if self.inside_words else self._at_starts(domain_counts, base_counts)
        )

    def _at_starts(self, domain: Counter[Ids], base: Counter[Ids]) -> dict[Ids, Candidate]:
        candidates = score_sequences(domain, base, self.score, self.rule, self.min_count)
        chosen = choose_sequences(candidates, self.tokenizer, self.n)
        return {sequence: candidates[sequence] for sequence in chosen}

    def _merges(self, domain: Iterable[str], base: Iterable[str]) -> dict[Ids, Candidate]:
        """Merges are chosen by frequency alone, so that is their score."""
        sequences = continue_merges(draw(domain, MAX_TEXT), self.tokenizer, self.n, self.least)
        own, general = (
            count_anywhere(draw(texts, MAX_TEXT), self.tokenizer, sequences) for texts in (domain, base)
        )
        candidates = score_sequences(own, general, "frequency", "smoothed", 1)
        return {sequence: candidates[sequence] for sequence in sequences}

    def nothing_to_add(self) -> NothingToAdd:
        if self.inside_words:
            needs, other = f"Two tokens must follow each other {self.least} times inside words", ""
        else:
            where = "in each corpus" if self.rule == "strict" else "in the domain corpus"
            space = ", follow a space" if kind_of(self.tokenizer).needs_space else ""
            needs = (
                f"A word must be cut into pieces{space}, occur {self.least} times {where}, "
                "and have a positive score"
            )
            other = ", use --rule smoothed" if self.rule == "strict" else ", use --inside-words"
        return NothingToAdd(
            f"there is no token to add. {needs}. Bring more text{other}, or lower --min-count."
        )
