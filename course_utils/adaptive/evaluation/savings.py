"""How many tokens the new vocabulary saves, on text that had no part in choosing it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from course_utils.adaptive.tokenizers import plain_encoder
from course_utils.data.passages import blocks_of_lines


@dataclass(frozen=True)
class Savings:
    before: int  # tokens
    after: int
    words: int
    grown: int  # words that take more tokens than they did

    @property
    def share(self) -> float:
        return 1 - self.after / self.before if self.before else 0.0


def measure_savings(texts: Iterable[str], tokenizer: Any, extended: Any) -> Savings:
    """Tokenize every line with both tokenizers, leaving out line breaks, BOS and EOS."""
    encoders = plain_encoder(tokenizer), plain_encoder(extended)
    before = after = words = grown = 0
    for block in blocks_of_lines([texts] if isinstance(texts, str) else texts, 500_000):
        for old, new in zip(*(encoder.encode_batch(block.split("\n")) for encoder in encoders), strict=True):
            old_lengths, new_lengths = Counter(old.word_ids), Counter(new.word_ids)
            before, after, words = before + len(old), after + len(new), words + len(old_lengths)
            grown += sum(length > old_lengths[word] for word, length in new_lengths.items())
    return Savings(before, after, words, grown)
