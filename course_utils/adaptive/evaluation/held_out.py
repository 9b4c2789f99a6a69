"""Divide a corpus into training text, which chooses and trains the new tokens, and held-out text."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Set

from course_utils.adaptive.tokenizers.backend import Ids
from course_utils.data.passages import split_each

MAX_HELD_OUT = 2_000_000  # characters
WORD_START = re.compile(r"(?<=\w)(?= \w)|(?<=[、。，])")


class SplitCorpus:
    """A corpus with its counts. Iterating over it gives the training text, and `counts` covers only that.

    With `hold_out_tenth`, the last tenth becomes `held_out`. Lines whose hashes are in `excluded` are left
    out too, because the user's own held-out text may also occur in the corpus.
    """

    def __init__(
        self,
        texts: Iterable[str],
        count: Callable[[Iterable[str]], Counter[Ids]],
        hold_out_tenth: bool,
        excluded: Set[int],
    ) -> None:
        self.all_texts, self.excluded, recorder = texts, excluded, TailRecorder(texts)
        self.all_counts = self.counts = count(recorder)
        self.tail = "\n".join(recorder.tail)
        self.held_out = recorder.last_tenth() if hold_out_tenth else ""
        self.held_out_start = recorder.length - 1 - len(self.held_out)
        if self.held_out:
            self.counts = self.counts - count([self.held_out])
        if excluded:
            lines = (line for text in self._before_held_out() for line in _lines(text))
            self.counts = self.counts - count(filter(self._is_excluded, lines))

    def _is_excluded(self, line: str) -> bool:
        return hash(line.strip()) in self.excluded

    def _before_held_out(self) -> Iterable[str]:
        return first_characters(self.all_texts, self.held_out_start) if self.held_out else self.all_texts

    def __iter__(self) -> Iterator[str]:
        for text in self._before_held_out():
            if self.excluded:
                text = "\n".join(line for line in _lines(text) if not self._is_excluded(line))
            yield text


def _lines(text: str) -> list[str]:
    return re.split(r"[\r\n]", text)


def line_hashes(texts: Iterable[str]) -> set[int]:
    """Hash each line that is not blank."""
    return {hash(line.strip()) for text in texts for line in _lines(text) if line.strip()}


def first_characters(texts: Iterable[str], n: int) -> Iterator[str]:
    """Yield the first `n` characters of a corpus, counting one line break after each passage."""
    for passage in split_each(texts):
        yield passage if len(passage) <= n else passage[: max(n, 0)] + "\n"
        n -= len(passage) + 1


class TailRecorder:
    """Passes a corpus through, and keeps its end, so that its last tenth is known after one reading."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = texts
        self.tail: deque[str] = deque()
        self.length = 0  # in characters, with one line break after each passage

    def __iter__(self) -> Iterator[str]:
        tail_length = 0
        for passage in split_each(self.texts):
            self.tail.append(passage)
            self.length += len(passage) + 1
            tail_length += len(passage) + 1
            while tail_length - len(self.tail[0]) - 1 > MAX_HELD_OUT:
                tail_length -= len(self.tail.popleft()) + 1
            yield passage

    def last_tenth(self) -> str:
        """Return the last tenth, up to MAX_HELD_OUT characters, from its first whole line or word on."""
        text = "\n".join(self.tail)
        text = text[len(text) - min(self.length // 10, MAX_HELD_OUT) :]
        start = re.search(r"\n(?=.)", text[: len(text) // 2]) or re.search(WORD_START, text)
        return text[start.end() :] if start else ""
