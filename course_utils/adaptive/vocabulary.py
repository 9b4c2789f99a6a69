"""What each kind of tokenizer needs in order to take a new token, and which tokens are safe to give it."""

import math
from functools import cached_property
from typing import Any

from transformers.convert_slow_tokenizer import bytes_to_unicode

from course_utils.adaptive.kinds import Ids, specification, tokenizer_kind

# Byte-level BPE writes each byte as a printable character: itself where it can, so a space becomes Ġ.
BYTE_OF = {character: byte for byte, character in bytes_to_unicode().items()}
WHITE_SPACE = [chr(code).encode() for code in range(0x3001) if chr(code).isspace()]


class Vocabulary:
    """An editable copy of a tokenizer's specification."""

    def __init__(self, tokenizer: Any) -> None:
        self.specification = specification(tokenizer)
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


class Unigram(Vocabulary):
    """A word is cut where its pieces' scores add up to most. A new token scores just above its pieces."""

    EDGE = 1e-6  # for each cut that a token saves: enough to win, and too little to change another choice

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

    def is_safe(self, sequence: Ids) -> bool:
        mark = self.specification["pre_tokenizer"]["pretokenizers"][-1]["replacement"]
        starts_word = self.spell(sequence).startswith(mark)
        return super().is_safe(sequence) and starts_word and self._score(sequence) >= self._lowest_safe_score

    def add(self, sequence: Ids) -> None:
        super().add(sequence)
        self.model["vocab"].append([self.spell(sequence), self._score(sequence)])


def read_vocabulary(tokenizer: Any) -> Vocabulary:
    return {"BPE": BPE, "WordPiece": WordPiece, "Unigram": Unigram}[tokenizer_kind(tokenizer)](tokenizer)
