"""Lesson 07's table: what adapting distilgpt2 to French and to Japanese saves, and costs in bits per byte.

    python benchmarks/languages.py [--minutes N] > results/languages.csv

A tenth of each corpus is held out. Run it on a quiet machine, since teaching goes by the clock.
"""

import argparse
import csv
import sys

import transformers

from course_utils.adaptive import adapt_model, open_model, open_tokenizer
from course_utils.adaptive.harm import Exam
from course_utils.adaptive.jobs import job_of
from course_utils.adaptive.samples import Passage
from course_utils.adaptive.working import working
from course_utils.data import load_documents
from course_utils.experiments.tasks import TASKS, domain_corpus
from course_utils.models import DISTILGPT2

TOKENS, TEST_TOKENS = 2000, 12_000
ARMS = {"word starts": (False, False), "inside words": (True, False), "inside words, taught": (True, True)}


def measure(language: str, arm: str, minutes: float) -> dict[str, object]:
    task, (inside_words, teach) = TASKS[language], ARMS[arm]
    held_out = [example.text for example in task.read().dev]
    result = adapt_model(
        *(domain_corpus(language), load_documents(task.base), DISTILGPT2),
        tokens=TOKENS,
        score="frequency",
        held_out=held_out,
        inside_words=inside_words,
        teach=teach,
        teach_minutes=minutes,
    )
    job = job_of(open_model(DISTILGPT2), open_tokenizer(DISTILGPT2), result.tokenizer, list(result.tokens))
    with working(job.model):
        exam = Exam(job, "domain", Passage(0, "\n".join(held_out)), TEST_TOKENS)
    job.model = result.model
    with working(job.model):
        harm = exam.harm()
    return {
        "language": language,
        "arm": arm,
        "tokens_added": len(result.tokens),
        "tokens_saved": round(100 * result.savings.share, 2),
        "bits_before": round(harm.old, 4),
        "bits_after": round(harm.new, 4),
        "passages": harm.passages,
        "seconds_taught": round(result.teaching.seconds) if result.teaching else 0,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=3)
    minutes = parser.parse_args().minutes
    transformers.logging.set_verbosity_error()
    rows = [measure(language, arm, minutes) for language in ("french", "japanese") for arm in ARMS]
    table = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    table.writeheader()
    table.writerows(rows)
