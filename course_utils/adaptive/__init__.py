"""Adaptive tokenization (Sachidananda, Kessler and Lai, 2021): give a model the words of a domain.

Read count.py, score.py, choose.py, extend.py and initialize.py in that order; pipeline.py joins them.
The rest is ours: training/ brings the model back within a tolerance, evaluation/ measures that, tasks/ says
how for each kind of model, and inside.py finds tokens inside words.
"""

from course_utils.adaptive.adaptation import Adaptation
from course_utils.adaptive.choose import choose_sequences
from course_utils.adaptive.count import count_corpus, count_texts
from course_utils.adaptive.distill import distilled_rows
from course_utils.adaptive.evaluation.degradation import Harm
from course_utils.adaptive.evaluation.savings import Savings, measure_savings
from course_utils.adaptive.extend import extend_model, extend_tokenizer
from course_utils.adaptive.folder import open_model, open_tokenizer
from course_utils.adaptive.initialize import mean_rows, random_rows
from course_utils.adaptive.pipeline import adapt_model
from course_utils.adaptive.projection import project, project_by_network, projected_rows, train_vectors
from course_utils.adaptive.score import Candidate, score_sequences
from course_utils.adaptive.tokenizers import Ids, tokenizer_kind
from course_utils.adaptive.training.search import OutsideTolerance

__all__ = [
    "Adaptation",
    "Candidate",
    "Harm",
    "Ids",
    "OutsideTolerance",
    "Savings",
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
