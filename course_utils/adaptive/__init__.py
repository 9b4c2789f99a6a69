"""Adaptive tokenization (Sachidananda, Kessler and Lai, 2021): add the words of a domain to a model.

The domain's texts then take fewer tokens. No old weight changes. Read the paper's five steps first:

    count.py       1. Count the token sequences that begin words, in the domain and in a general corpus.
    score.py       2. Score how typical of the domain each sequence is.
    choose.py      3. Choose the best sequences.
    extend.py      4. Add them to the tokenizer and the model, as new tokens.
    initialize.py  5. Give each new token an embedding.
    pipeline.py    `adapt_model` joins the steps. options.py has its defaults, and result.py what it returns.

The subpackages hold the details, and what we add to the paper:

    counting/      Count the same sequences faster, or on a cluster.
    tokenizers/    Find and add new tokens for BPE, WordPiece and Unigram.
    models/        Load, resize and save a model.
    tasks/         Define the measure and the training loss for each type of model.
    training/      Train the new embeddings until the model is nearly as good as the original.
    evaluation/    Compare the adapted model with the original on held-out text.
"""

from course_utils.adaptive.choose import choose_sequences
from course_utils.adaptive.count import count_corpus, count_texts
from course_utils.adaptive.evaluation.savings import measure_savings
from course_utils.adaptive.extend import extend_model, extend_tokenizer
from course_utils.adaptive.initialize import mean_rows, random_rows
from course_utils.adaptive.models.folder import open_model, open_tokenizer
from course_utils.adaptive.pipeline import adapt_model
from course_utils.adaptive.score import Candidate, score_sequences
from course_utils.adaptive.tokenizers import tokenizer_kind
from course_utils.adaptive.tokenizers.backend import Ids
from course_utils.adaptive.training.distill import distilled_rows
from course_utils.adaptive.training.projection import (
    project,
    project_by_network,
    projected_rows,
    train_vectors,
)
from course_utils.adaptive.training.search import OutsideTolerance

__all__ = [
    "Candidate",
    "Ids",
    "OutsideTolerance",
    "adapt_model",
    "choose_sequences",
    "count_corpus",
    "count_texts",
    "distilled_rows",
    "extend_model",
    "extend_tokenizer",
    "mean_rows",
    "measure_savings",
    "open_model",
    "open_tokenizer",
    "project",
    "project_by_network",
    "projected_rows",
    "random_rows",
    "score_sequences",
    "tokenizer_kind",
    "train_vectors",
]
