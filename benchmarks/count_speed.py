"""Compare the speed of `count_corpus` with tokenizing every line. Needs wikipedia-en and craft.

    python benchmarks/count_speed.py [--model NAME] [--rounds N]

Exits with 1 if the counts differ or the median ratio is below 5.
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tokenizers import Encoding
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from course_utils.adaptive import Ids, count_corpus
from course_utils.data import fetch

TARGET = 5
MAX_LEN = 10


def words_of(encodings: list[Encoding]) -> Iterator[Ids]:
    """Yield the ids of each word."""
    for encoding in encodings:
        ids, word_ids, start = tuple(encoding.ids), encoding.word_ids, 0
        for end in range(1, len(ids)):
            if word_ids[end] != word_ids[start]:
                yield ids[start:end]
                start = end
        if ids:
            yield ids[start:]


def count_line_by_line(files: list[Path], tokenizer: PreTrainedTokenizerFast) -> Counter[Ids]:
    """Count in the best simple way: tokenize on every core, then take each distinct word's prefixes once."""
    words: Counter[Ids] = Counter()
    for file in files:
        lines = file.read_text(encoding="utf-8").split("\n")
        words.update(words_of(tokenizer.backend_tokenizer.encode_batch(lines, add_special_tokens=False)))
    counts: Counter[Ids] = Counter()
    for word, times in words.items():
        for end in range(1, min(len(word), MAX_LEN) + 1):
            counts[word[:end]] += times
    return counts


def main() -> int:
    """Time both ways for some rounds, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="FacebookAI/roberta-base")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    files = fetch("wikipedia-en") + fetch("craft")
    print(f"{options.model}, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB")

    ratios = []
    for _ in range(options.rounds):
        results, seconds = [], []
        for count in (count_line_by_line, count_corpus):
            tokenizer = AutoTokenizer.from_pretrained(options.model)  # A fresh one has an empty cache.
            wall, cpu = time.perf_counter(), time.process_time()
            results.append(count(files, tokenizer))
            seconds.append(time.perf_counter() - wall)
            print(f"  {count.__name__:20}{seconds[-1]:6.2f} s, CPU {time.process_time() - cpu:5.2f} s")
        if dict(results[0]) != dict(results[1]):
            print("the counts differ")
            return 1
        ratios.append(seconds[0] / seconds[1])
        print(f"  equal counts of {len(results[0]):,} sequences; {ratios[-1]:.1f} times as fast")
    print(f"median: {statistics.median(ratios):.1f} times as fast (target: {TARGET})")
    return int(statistics.median(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
