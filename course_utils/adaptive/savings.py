"""How many tokens the new vocabulary saves, on text that had no part in choosing it."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from course_utils.adaptive.kinds import plain_encoder
from course_utils.data.passages import blocks_of_lines, passages

MAX_HELD_OUT = 2_000_000  # characters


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


class Ending:
    """Passes a corpus through, and keeps enough of it to give its last tenth afterwards."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = texts
        self.kept: deque[str] = deque()
        self.total = 0

    def __iter__(self) -> Iterator[str]:
        size = 0
        for text in self.texts:
            for passage in passages([text]):
                self.kept.append(passage)
                self.total += len(passage) + 1
                size += len(passage) + 1
                while size - len(self.kept[0]) - 1 > MAX_HELD_OUT:
                    size -= len(self.kept.popleft()) + 1
                yield passage

    def place_of(self, ending: str) -> int:
        return self.total - 1 - len(ending)

    def last_tenth(self) -> str:
        """From the first line that starts in it, or else the first word; at most MAX_HELD_OUT characters."""
        text = "\n".join(self.kept)
        text = text[len(text) - min(self.total // 10, MAX_HELD_OUT) :]
        start = re.search(r"\n(?=.)", text[: len(text) // 2]) or re.search(r"(?<=\w)(?= \w)", text)
        return text[start.end() :] if start else ""
