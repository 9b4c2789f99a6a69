"""What BPE and WordPiece each need in order to take a new token, and which tokens are safe to give them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from transformers.convert_slow_tokenizer import bytes_to_unicode

from course_utils.adaptive.kinds import Ids, specification, tokenizer_kind

# Byte-level BPE writes each byte as a printable character: itself where it can, so a space becomes Ġ.
BYTE_OF = {character: byte for byte, character in bytes_to_unicode().items()}
WHITE_SPACE = [chr(code).encode() for code in range(0x3001) if chr(code).isspace()]


class Vocabulary(ABC):
    """An editable copy of a tokenizer's specification."""

    def __init__(self, tokenizer: Any) -> None:
        self.specification = specification(tokenizer)
        self.model = self.specification["model"]
        self.added = {token["id"]: token["content"] for token in self.specification["added_tokens"]}
        # An added token that the model lacks is numbered after the model's, so it would move as that grows.
        self.ids: dict[str, int] = self.model["vocab"]
        self.ids.update({content: i for i, content in self.added.items()})
        self.pieces = {i: piece for piece, i in self.ids.items()}
        self.next_id = max(self.pieces) + 1

    @abstractmethod
    def spell(self, sequence: Ids) -> str:
        """The vocabulary entry that would stand for these tokens."""

    def steps(self, sequence: Ids) -> list[Ids]:
        """The sequences that must be tokens for this one to fire, itself last."""
        return [sequence]

    def is_text(self, sequence: Ids) -> bool:
        """Whether the sequence ends on a whole character."""
        return True

    def is_safe(self, sequence: Ids) -> bool:
        """Whether it would be a new token, fire only at the start of a word, and decode as its pieces do."""
        return self.spell(sequence) not in self.ids and not any(i in self.added for i in sequence)

    def add(self, sequence: Ids) -> None:
        self.ids[self.spell(sequence)] = self.next_id
        self.next_id += 1


class BPE(Vocabulary):
    """A new token is a merge at the end of the table. It applies last, so it can only shorten a word."""

    def spell(self, sequence: Ids) -> str:
        return "".join(self.pieces[i] for i in sequence)

    def _bytes(self, sequence: Ids) -> bytes:
        return bytes(BYTE_OF[character] for character in self.spell(sequence))

    def steps(self, sequence: Ids) -> list[Ids]:
        return [sequence[:end] for end in range(2, len(sequence) + 1)]  # a merge joins only two

    def is_text(self, sequence: Ids) -> bool:
        data = self._bytes(sequence)
        return data.decode(errors="ignore").encode() == data

    def is_safe(self, sequence: Ids) -> bool:
        if not super().is_safe(sequence):
            return False
        # A space marks the start of a word, except within a run of white space.
        data = self._bytes(sequence)
        rest = data[1:]
        return data[:1] == b" " and not any(rest[: len(space)] == space[: len(rest)] for space in WHITE_SPACE)

    def add(self, sequence: Ids) -> None:
        super().add(sequence)
        self.model["merges"].append([self.spell(sequence[:-1]), self.pieces[sequence[-1]]])


class WordPiece(Vocabulary):
    """A new token is an entry without ##, which only the start of a word can match."""

    def _tail(self, i: int) -> str:
        return self.pieces[i].removeprefix(self.model["continuing_subword_prefix"])

    def spell(self, sequence: Ids) -> str:
        return self.pieces[sequence[0]] + "".join(map(self._tail, sequence[1:]))

    @cached_property
    def _hazards(self) -> set[str]:
        """The texts that a ## piece can run past; or none, if any word can be finished letter by letter."""
        tails = {self._tail(i) for i, piece in self.pieces.items() if piece != self._tail(i)}
        if tails >= set("".join(tails)):
            return set()
        return {tail[:end] for tail in tails for end in range(1, len(tail))}

    def is_safe(self, sequence: Ids) -> bool:
        # A token that ends inside what was one piece leaves a new remainder, which could be unknown.
        tails = [self._tail(i) for i in sequence[1:]]
        overrun = any("".join(tails[start:]) in self._hazards for start in range(len(tails)))
        starts_word = self.pieces[sequence[0]] == self._tail(sequence[0])
        return super().is_safe(sequence) and starts_word and not overrun


def read_vocabulary(tokenizer: Any) -> Vocabulary:
    return BPE(tokenizer) if tokenizer_kind(tokenizer) == "BPE" else WordPiece(tokenizer)
