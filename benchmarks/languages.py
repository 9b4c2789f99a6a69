"""Lesson 07's table: what adapting distilgpt2 to French and to Japanese saves, and costs in bits per byte.

    python benchmarks/languages.py [--steps N] > results/languages.csv

A tenth of each corpus is held out. Every method keeps all its tokens, whatever the degradation.
"""

import argparse
import csv
import math
import sys

import transformers

from course_utils.adaptive import adapt_model, measure_savings, open_model, open_tokenizer
from course_utils.adaptive.evaluation.degradation import Sample, shuffled_passages
from course_utils.adaptive.tasks import task_of
from course_utils.data import load_documents
from course_utils.experiments.tasks import TASKS, domain_corpus
from course_utils.models import DISTILGPT2

TOKENS, TEST_TOKENS = 2000, 12_000
ARMS = {"word starts": (False, False), "inside words": (True, False), "inside words, taught": (True, True)}


def measure(language: str, arm: str, steps: int) -> dict[str, object]:
    task, (inside_words, teach) = TASKS[language], ARMS[arm]
    held_out = [example.text for example in task.read().dev]
    result = adapt_model(
        *(domain_corpus(language), load_documents(task.base), DISTILGPT2),
        tokens=TOKENS,
        score="frequency",
        init="mean",
        held_out=[],
        inside_words=inside_words,
        teach=teach,
        steps=steps,
    )
    decoder = task_of(open_model(DISTILGPT2), open_tokenizer(DISTILGPT2))
    sample = Sample(decoder, "domain", shuffled_passages("\n".join(held_out)), TEST_TOKENS)
    decoder.replace(result.model, result.tokenizer, list(result.tokens))
    harm = sample.measure(decoder, math.inf)
    return {
        "language": language,
        "arm": arm,
        "tokens_added": len(result.tokens),
        "tokens_saved": round(100 * measure_savings(held_out, decoder.old, decoder.new).share, 2),
        "bits_before": round(harm.old, 4),
        "bits_after": round(harm.new, 4),
        "passages": harm.passages,
        "seconds_taught": round(result.teaching.seconds) if result.teaching else 0,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=100)
    steps = parser.parse_args().steps
    transformers.logging.set_verbosity_error()
    rows = [measure(language, arm, steps) for language in ("french", "japanese") for arm in ARMS]
    table = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    table.writeheader()
    table.writerows(rows)
