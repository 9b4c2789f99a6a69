"""What a model is for. That settles how harm is measured, and what teaching aims at."""

from collections.abc import Sequence
from typing import Any

from transformers.models.auto import modeling_auto as auto

from course_utils.adaptive.jobs.classifier import Classifier, Tagger
from course_utils.adaptive.jobs.decoder import Decoder
from course_utils.adaptive.jobs.embedder import Embedder
from course_utils.adaptive.jobs.job import Job
from course_utils.adaptive.jobs.masked import Masked
from course_utils.adaptive.jobs.translator import Translator
from course_utils.adaptive.kinds import Ids

JOBS: dict[type[Job], Any] = {
    Classifier: auto.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES,
    Tagger: auto.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES,
    Translator: auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
    Masked: auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    Decoder: auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
}


def job_of(model: Any, old: Any, new: Any, sequences: Sequence[Ids], pooling: str | None = None) -> Job:
    """By its head. With sentence-transformers' `pooling`, or a head that we don't know, it is an embedder."""
    for job, classes in JOBS.items():
        if not pooling and type(model).__name__ in classes.values():
            return job(model, old, new, sequences)
    return Embedder(model, old, new, sequences, pooling or "mean")
