"""WordPiece, as in BERT."""

from functools import cached_property
from typing import Any

from course_utils.adaptive.tokenizers.backend import part_name
from course_utils.adaptive.tokenizers.vocabulary import Cuts, Ids, Vocabulary


class WordPiece(Vocabulary):
    """A new token is one more entry. Without ##, only the start of a word can match it."""

    description = "WordPiece, as in BERT"

    @staticmethod
    def accepts(backend: Any) -> bool:
        is_normal = part_name(backend.normalizer) in ("none", "BertNormalizer")
        return part_name(backend.pre_tokenizer) == "BertPreTokenizer" and is_normal

    @staticmethod
    def cuts(backend: Any) -> Cuts:
        return Cuts.SPACES_AND_MARKS

    def _bare(self, i: int) -> str:
        return self.pieces[i].removeprefix(self.model["continuing_subword_prefix"])

    def spell(self, sequence: Ids) -> str:
        return self.pieces[sequence[0]] + "".join(map(self._bare, sequence[1:]))

    def starts_word(self, sequence: Ids) -> bool:
        return self.pieces[sequence[0]] == self._bare(sequence[0])

    @cached_property
    def _hazards(self) -> set[str]:
        """The texts that a ## piece can run past; or none, if any word can be finished letter by letter."""
        tails = {self._bare(i) for i, piece in self.pieces.items() if piece != self._bare(i)}
        if tails >= set("".join(tails)):
            return set()
        return {tail[:end] for tail in tails for end in range(1, len(tail))}

    def is_safe(self, sequence: Ids) -> bool:
        # A token that ends inside what was one piece leaves a new remainder, which could be unknown.
        tails = [self._bare(i) for i in sequence[1:]]
        overrun = any("".join(tails[start:]) in self._hazards for start in range(len(tails)))
        return super().is_safe(sequence) and not overrun
