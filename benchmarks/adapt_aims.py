"""Check a model that `course adapt --domain hpo` wrote, on text that the command never read.

    python benchmarks/adapt_aims.py distilbert/distilgpt2 hpo-model

The domain text is the fifth of the ontology that is kept out of `hpo`. The general text is wikinews.
Both models are loaded from their files, as a user would load them.
"""

import argparse
from pathlib import Path

import transformers

from course_utils.adaptive import measure_savings, open_model, open_tokenizer
from course_utils.adaptive.evaluation.degradation import Evaluation, shuffled_passages
from course_utils.adaptive.source import read_source
from course_utils.adaptive.tasks import task_of
from course_utils.data import hpo_documents, load_documents


def check(original: str, adapted: str) -> None:
    model, old, new = open_model(original), open_tokenizer(original), open_tokenizer(adapted)
    rows = Path(adapted, "tokens.tsv").read_text(encoding="utf-8").splitlines()[1:]
    sequences = [tuple(map(int, row.split("\t")[2].split())) for row in rows]
    texts = {"domain": hpo_documents(held_out=True), "general": load_documents("wikinews")}
    print(f"{len(sequences):,} new tokens save {measure_savings(texts['domain'], old, new).share:.1%}")

    task = task_of(model, old, read_source(original, model).pooling)
    task.replace(model, new, sequences)
    passages = {name: shuffled_passages("\n".join(own)) for name, own in texts.items()}
    evaluation = Evaluation(task, passages, task.sample_tokens)
    task.replace(open_model(adapted), new, sequences)
    print(*evaluation.measure(task, task.tolerance), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("original")
    parser.add_argument("adapted")
    transformers.logging.disable_progress_bar()
    check(**vars(parser.parse_args()))
