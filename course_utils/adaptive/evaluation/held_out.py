"""Divide a corpus into the text that chooses and trains the new tokens, and the text that is held out."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Set

from course_utils.adaptive.samples import Passage, without
from course_utils.adaptive.tokenizers import Ids
from course_utils.data.passages import passages

MAX_HELD_OUT = 2_000_000  # characters
WORD_START = re.compile(r"(?<=\w)(?= \w)|(?<=[、。，])")


class Split:
    """A corpus with its counts. Iterating gives the training text, which `counts` covers too.

    With `last_tenth`, that part becomes `held_out`. Lines in `reserved`, from `line_hashes`, are left out
    wherever they occur, as the user's own held-out text may also lie in the corpus.
    """

    def __init__(
        self,
        texts: Iterable[str],
        count: Callable[[Iterable[str]], Counter[Ids]],
        last_tenth: bool,
        reserved: Set[int],
    ) -> None:
        self.texts, self.reserved, ending = texts, reserved, Ending(texts)
        self.whole_counts = count(ending)
        self.ending = "\n".join(ending.kept)
        self.held_out = ending.last_tenth() if last_tenth else ""
        self.places = [Passage(ending.place_of(self.held_out), self.held_out)] if self.held_out else []
        self.counts = self.whole_counts
        if self.held_out:
            self.counts = self.counts - count([self.held_out])
        if reserved:
            lines = (line for text in without(texts, self.places) for line in _lines(text))
            self.counts = self.counts - count(filter(self._is_reserved, lines))

    def _is_reserved(self, line: str) -> bool:
        return hash(line.strip()) in self.reserved

    def __iter__(self) -> Iterator[str]:
        for text in without(self.texts, self.places) if self.places else self.texts:
            if self.reserved:
                text = "\n".join(line for line in _lines(text) if not self._is_reserved(line))
            yield text


def _lines(text: str) -> list[str]:
    return re.split(r"[\r\n]", text)


def line_hashes(texts: Iterable[str]) -> set[int]:
    """A hash for each line that is not blank."""
    return {hash(line.strip()) for text in texts for line in _lines(text) if line.strip()}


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
        start = re.search(r"\n(?=.)", text[: len(text) // 2]) or re.search(WORD_START, text)
        return text[start.end() :] if start else ""
