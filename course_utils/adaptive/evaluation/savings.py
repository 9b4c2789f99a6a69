"""Measure how many tokens the new vocabulary saves."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from course_utils.adaptive.tokenizers.backend import AnyTokenizer, line_batches, plain_encoder


@dataclass(frozen=True)
class Savings:
    """The number of tokens in some text, before and after adaptation."""

    before: int
    after: int
    words: int
    grown: int  # words that take more tokens than they did

    @property
    def share(self) -> float:
        """The share of the tokens that is saved."""
        return 1 - self.after / self.before if self.before else 0.0


def measure_savings(texts: Iterable[str], tokenizer: AnyTokenizer, extended: AnyTokenizer) -> Savings:
    """Count the tokens of every line with both tokenizers, without line breaks, BOS and EOS."""
    encoders = plain_encoder(tokenizer), plain_encoder(extended)
    before = after = words = grown = 0
    for lines in line_batches([texts] if isinstance(texts, str) else texts):
        for old, new in zip(*(encoder.encode_batch(lines) for encoder in encoders), strict=True):
            old_lengths, new_lengths = Counter(old.word_ids), Counter(new.word_ids)
            before, after, words = before + len(old), after + len(new), words + len(old_lengths)
            grown += sum(length > old_lengths[word] for word, length in new_lengths.items())
    return Savings(before, after, words, grown)
