"""Unigram, as in XLM-RoBERTa and T5."""

import math
from functools import cached_property
from typing import Any

from course_utils.adaptive.tokenizers.backend import part_name
from course_utils.adaptive.tokenizers.vocabulary import Cuts, Ids, Vocabulary


class Unigram(Vocabulary):
    """A word is cut where its pieces' scores add up to most. A new token scores just above its pieces."""

    description = "Unigram that splits words as XLM-RoBERTa and T5 do"
    EDGE = 1e-6  # for each cut that a token saves: enough to win, and too little to change another choice

    @staticmethod
    def accepts(backend: Any) -> bool:
        is_normal = part_name(backend.normalizer) in ("none", "Precompiled")
        return part_name(backend.pre_tokenizer) == "WhitespaceSplit + Metaspace" and is_normal

    @staticmethod
    def cuts(backend: Any) -> Cuts:
        return Cuts.SPACES

    def _entries(self) -> dict[str, int]:
        entries = self.model["vocab"]
        entries += [[content, 0.0] for i, content in sorted(self.added.items()) if i >= len(entries)]
        return {piece: i for i, (piece, _) in enumerate(entries)}

    def _score(self, sequence: Ids) -> float:
        return sum(self.model["vocab"][i][1] for i in sequence) + self.EDGE * (len(sequence) - 1)

    @cached_property
    def _lowest_safe_score(self) -> float:
        """An unknown character is scored below the lowest entry. That matters only if a piece can hold it."""
        pieces = {piece for i, piece in self.pieces.items() if i not in self.added}
        if pieces >= set("".join(pieces)):
            return -math.inf
        return min(score for _, score in self.model["vocab"])

    def starts_word(self, sequence: Ids) -> bool:
        mark = self.specification["pre_tokenizer"]["pretokenizers"][-1]["replacement"]
        return self.spell(sequence).startswith(mark)

    def is_safe(self, sequence: Ids) -> bool:
        return super().is_safe(sequence) and self._score(sequence) >= self._lowest_safe_score

    def add(self, sequence: Ids) -> None:
        super().add(sequence)
        self.model["vocab"].append([self.spell(sequence), self._score(sequence)])
