"""Byte-level BPE, as in GPT-2, RoBERTa, Llama 3 and Qwen."""

from itertools import pairwise
from typing import Any

from transformers.convert_slow_tokenizer import bytes_to_unicode

from course_utils.adaptive.tokenizers.backend import part_name
from course_utils.adaptive.tokenizers.vocabulary import Cuts, Ids, Vocabulary

# Each byte is written as a printable character: itself where it can be, so a space becomes Ġ.
BYTE_OF = {character: byte for byte, character in bytes_to_unicode().items()}
WHITE_SPACE = [chr(code).encode() for code in range(0x3001) if chr(code).isspace()]


class BPE(Vocabulary):
    """A new token is a merge at the end of the table. It applies last, so it can only shorten a word."""

    description = "byte-level BPE, as in GPT-2, RoBERTa, Llama 3 and Qwen"
    needs_space = True
    words_can_grow = False

    @staticmethod
    def accepts(backend: Any) -> bool:
        marks_pieces = backend.model.continuing_subword_prefix or backend.model.end_of_word_suffix
        return "ByteLevel" in part_name(backend.pre_tokenizer).split(" + ") and not marks_pieces

    @staticmethod
    def cuts(backend: Any) -> Cuts:
        cutter = backend.pre_tokenizer
        as_gpt2 = part_name(cutter) == "ByteLevel" and cutter.use_regex
        if not as_gpt2 or part_name(backend.normalizer) not in ("none", "NFC"):
            return Cuts.UNKNOWN
        return Cuts.SPACES if cutter.add_prefix_space else Cuts.SPACES_AND_MARKS  # or a comma gets a space

    def __init__(self, tokenizer: Any, inside_words: bool = False) -> None:
        super().__init__(tokenizer, inside_words)
        self.ranks: dict[tuple[Ids, Ids], int] = {}  # of the new merges

    def _bytes(self, sequence: Ids) -> bytes:
        return bytes(BYTE_OF[character] for character in self.spell(sequence))

    def steps(self, sequence: Ids) -> list[Ids]:
        return [sequence[:end] for end in range(2, len(sequence) + 1)]  # a merge joins only two

    def is_text(self, sequence: Ids) -> bool:
        data = self._bytes(sequence)
        return data.decode(errors="ignore").encode() == data

    def starts_word(self, sequence: Ids) -> bool:
        # A space marks the start of a word, except within a run of white space.
        data = self._bytes(sequence)
        rest = data[1:]
        return data[:1] == b" " and not any(rest[: len(space)] == space[: len(rest)] for space in WHITE_SPACE)

    def _merged(self, sequence: Ids) -> list[Ids]:
        """What the new merges so far make of these old tokens."""
        parts: list[Ids] = [(i,) for i in sequence]
        while ranked := [
            (self.ranks[pair], at) for at, pair in enumerate(pairwise(parts)) if pair in self.ranks
        ]:
            _, at = min(ranked)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return parts

    def is_reachable(self, sequence: Ids) -> bool:
        return len(self._merged(sequence)) == 2

    def add(self, sequence: Ids) -> None:
        left, right = self._merged(sequence)
        super().add(sequence)
        self.ranks[left, right] = len(self.ranks)
        self.model["merges"].append([self.spell(left), self.spell(right)])
