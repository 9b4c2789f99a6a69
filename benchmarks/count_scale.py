"""Measure how the time and memory of `count_corpus` grow with the corpus.

    python benchmarks/count_scale.py

It needs wikipedia-en and craft, 1 GB of disk, and Linux or macOS. It counts those 38 MB, and then eleven
copies of them. Then it counts eleven copies that each spell the rarest words differently, so that the
vocabulary grows as that of a real corpus does.
Exits with 1 if a peak reaches 2 GB, or if the time grows over a third faster than the corpus.
"""

import multiprocessing
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from course_utils.data import fetch

COPIES = 11
MAX_BYTES = 2e9


def peak_bytes() -> int:
    """Return the most memory that this process has used so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(files: list[Path]) -> tuple[float, int, int, int]:
    """Count the files. Return the seconds, the peak memory before and after, and the number of sequences."""
    from course_utils.adaptive import count_corpus, open_tokenizer

    tokenizer = open_tokenizer("FacebookAI/roberta-base")
    before, started = peak_bytes(), time.perf_counter()
    sequences = len(count_corpus(files, tokenizer))
    return time.perf_counter() - started, before, peak_bytes(), sequences


def respell(files: list[Path], folder: Path) -> list[Path]:
    """Write copies of the files, each with its own letter inserted into the words that occur only once."""
    words = Counter(word for file in files for word in re.findall(r"[^\W\d_]+", file.read_text("utf-8")))
    for number, file in enumerate(files):
        parts = re.split(r"([^\W\d_]+)", file.read_text("utf-8"))
        rare = [(i, part) for i, part in enumerate(parts) if words[part] == 1]
        for letter in "abcdefghijklmnopqrstuvwxyz"[:COPIES]:
            for i, word in rare:
                parts[i] = word[:2] + letter + word[2:]
            (folder / f"{letter}{number}.txt").write_text("".join(parts), "utf-8")
    return sorted(folder.iterdir())


def main() -> int:
    """Print a line for each corpus, and return the exit status."""
    files = fetch("wikipedia-en") + fetch("craft")
    failed, first = False, None
    with tempfile.TemporaryDirectory() as scratch:
        corpora = {"as it is": files, "copies": files * COPIES, "new words": respell(files, Path(scratch))}
        for name, corpus in corpora.items():
            # Each corpus gets its own process, because a process's peak memory never falls.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                seconds, before, peak, sequences = process.submit(measure, corpus).result()
            size = sum(file.stat().st_size for file in corpus)
            first = first or (size, seconds)
            larger, slower = size / first[0], seconds / first[1]
            print(
                f"{name:10}{size / 1e6:4.0f} MB (x{larger:4.1f}) {seconds:5.1f} s (x{slower:4.1f}) "
                f"{sequences:10,} sequences, peak {peak / 1e9:.2f} GB ({before / 1e9:.2f} before counting)"
            )
            failed |= peak >= MAX_BYTES or slower > larger * 4 / 3
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
