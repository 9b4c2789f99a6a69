"""Check a model that `course adapt --domain hpo` wrote, on text that the command never read.

    python benchmarks/adapt_check.py distilbert/distilgpt2 hpo-model

The domain text is the fifth of the ontology that is kept out of `hpo`. The general text is wikinews.
Both models are loaded from their files, as a user would load them.
"""

import argparse
from pathlib import Path

import transformers

from course_utils.adaptive import measure_savings, open_model, open_tokenizer
from course_utils.adaptive.evaluation.degradation import record_baselines
from course_utils.adaptive.evaluation.sampling import shuffled_passages
from course_utils.adaptive.models.original_files import read_original_files
from course_utils.adaptive.tasks import detect_task
from course_utils.data import hpo_documents, load_documents


def check(original: str, adapted: str) -> None:
    """Print the tokens that the adapted model saves, and its degradation on both corpora."""
    model, old, new = open_model(original), open_tokenizer(original), open_tokenizer(adapted)
    rows = Path(adapted, "tokens.tsv").read_text(encoding="utf-8").splitlines()[1:]
    sequences = [tuple(map(int, row.split("\t")[2].split())) for row in rows]
    texts = {"domain": hpo_documents(held_out=True), "general": load_documents("wikinews")}
    print(f"{len(sequences):,} new tokens save {measure_savings(texts['domain'], old, new).share:.1%}")

    task = detect_task(model, old, read_original_files(original, model).pooling)
    task.switch_to(model, new, sequences)
    passages = {name: shuffled_passages("\n".join(documents)) for name, documents in texts.items()}
    baselines = record_baselines(task, passages, task.sample_tokens)
    task.switch_to(open_model(adapted), new, sequences)
    for baseline in baselines:
        print(baseline.measure(task, task.default_tolerance))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("original")
    parser.add_argument("adapted")
    transformers.logging.disable_progress_bar()
    check(**vars(parser.parse_args()))
