"""What every kind of tokenizer must tell us: how it cuts words, takes a new token, and which are safe."""

import string
from enum import Enum, auto
from typing import Any

from course_utils.adaptive.tokenizers.backend import specification

Ids = tuple[int, ...]


class Cuts(Enum):
    """Where a word is sure to end, whatever surrounds the place. The fast counter relies on it."""

    UNKNOWN = auto()
    SPACES = auto()
    SPACES_AND_MARKS = auto()


class Vocabulary:
    """An editable copy of a tokenizer's specification. New tokens start a word, unless `inside_words`."""

    description = ""
    needs_space = False  # in front of a word, for a new token to start it
    words_can_grow = True

    @staticmethod
    def accepts(backend: Any) -> bool:
        raise NotImplementedError

    @staticmethod
    def cuts(backend: Any) -> Cuts:
        return Cuts.UNKNOWN

    def __init__(self, tokenizer: Any, inside_words: bool = False) -> None:
        self.specification, self.inside_words = specification(tokenizer), inside_words
        self.model = self.specification["model"]
        self.added = {token["id"]: token["content"] for token in self.specification["added_tokens"]}
        # An added token that the model lacks is numbered after the model's, so it would move as that grows.
        self.ids = self._entries()
        self.ids.update({content: i for i, content in self.added.items()})
        self.pieces = {i: piece for piece, i in self.ids.items()}
        self.next_id = max(self.pieces) + 1

    def _entries(self) -> dict[str, int]:
        return self.model["vocab"]

    def spell(self, sequence: Ids) -> str:
        """The vocabulary entry that would stand for these tokens."""
        return "".join(self.pieces[i] for i in sequence)

    def steps(self, sequence: Ids) -> list[Ids]:
        """The sequences that must be tokens for this one to fire at the start of a word, itself last."""
        return [sequence]

    def is_text(self, sequence: Ids) -> bool:
        """Whether the sequence ends on a whole character."""
        return True

    def starts_word(self, sequence: Ids) -> bool:
        raise NotImplementedError

    def can_join(self, i: int) -> bool:
        """Whether a token may be merged inside words. Punctuation stays apart, so no token is a formula."""
        return i not in self.added and self._bare(i)[:1] not in tuple(string.punctuation)

    def _bare(self, i: int) -> str:
        return self.pieces[i]

    def is_safe(self, sequence: Ids) -> bool:
        """Whether it would be a new token, fire only where it may, and decode as its pieces do."""
        if self.spell(sequence) in self.ids or any(i in self.added for i in sequence):
            return False
        return self.starts_word(sequence) or (self.inside_words and all(map(self.can_join, sequence)))

    def is_reachable(self, sequence: Ids) -> bool:
        """Whether it would fire, given the tokens that have been added so far."""
        return True

    def add(self, sequence: Ids) -> None:
        self.ids[self.spell(sequence)] = self.next_id
        self.next_id += 1
