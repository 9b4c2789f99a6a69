"""Measure how many tokens adaptation saves on held-out documents. Needs wikipedia-en and craft.

    python benchmarks/count_savings.py

Prints the rows of the table in docs/adapt.md. Every tenth article of craft is held out, and a fifth of hpo.
"""

from collections import Counter
from functools import cache
from typing import Any

from course_utils import adaptive
from course_utils.data import hpo_documents, load_documents
from course_utils.models import BERT, ROBERTA, load_tokenizer

CRAFT = load_documents("craft")
SEEN, UNSEEN = [article for i, article in enumerate(CRAFT) if i % 10 != 9], CRAFT[9::10]
# Each domain has its text, its base corpus and its held-out text.
DOMAINS = {
    "craft": (SEEN, "wikipedia-en", UNSEEN),
    "7 articles of craft": (SEEN[:7], "wikipedia-sample", UNSEEN),
    "hpo": (hpo_documents(), "wikipedia-sample", hpo_documents(held_out=True)),
    "a tenth of hpo": (hpo_documents()[::10], "wikipedia-sample", hpo_documents(held_out=True)),
}


@cache
def base_counts(name: str, model: str) -> Counter[adaptive.Ids]:
    """Count a base corpus with a model's tokenizer."""
    return adaptive.count_texts(load_documents(name), load_tokenizer(model))


def report(domain: str, model: str = ROBERTA, tokens: int = 10_000, **options: Any) -> None:
    """Print one row of the table. `options` go to `score_sequences`."""
    (texts, base, held_out), tokenizer = DOMAINS[domain], load_tokenizer(model)
    counts = adaptive.count_texts(texts, tokenizer)
    candidates = adaptive.score_sequences(counts, base_counts(base, model), **options)
    chosen = adaptive.choose_sequences(candidates, tokenizer, tokens)
    saved = adaptive.measure_savings(held_out, tokenizer, adaptive.extend_tokenizer(tokenizer, chosen))
    print(
        f"{domain} ({sum(len(text.encode()) for text in texts) / 1e6:.2f} MB), {base}, {model}, {options}: "
        f"{len(chosen):,} added, {saved.share:.1%} saved, {saved.grown:,} of {saved.words:,} words grew"
    )


if __name__ == "__main__":
    report("craft")
    report("craft", score="frequency")
    report("craft", rule="strict")
    report("craft", tokens=500)
    report("craft", tokens=500, score="frequency")
    report("craft", BERT)
    report("hpo")
    for small in ("7 articles of craft", "a tenth of hpo"):
        report(small)
        report(small, min_count=2)
