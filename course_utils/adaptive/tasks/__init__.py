"""What a model is for. That settles how degradation is measured, and what training aims at."""

from typing import Any

from transformers.models.auto import modeling_auto as auto

from course_utils.adaptive.tasks.classifier import Classifier, Tagger
from course_utils.adaptive.tasks.decoder import Decoder
from course_utils.adaptive.tasks.embedder import Embedder
from course_utils.adaptive.tasks.masked import Masked
from course_utils.adaptive.tasks.task import Task as Task
from course_utils.adaptive.tasks.translator import Translator

LABELLERS: dict[type[Task], Any] = {
    Classifier: auto.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES,
    Tagger: auto.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES,
}


def task_of(model: Any, tokenizer: Any, pooling: str | None = None) -> Task:
    """Tell the task from the model's head. With sentence-transformers' `pooling`, it is an embedder."""
    return (Embedder if pooling else _by_head(model))(model, tokenizer, pooling)


def _by_head(model: Any) -> type[Task]:
    for task, classes in LABELLERS.items():
        if type(model).__name__ in classes.values():
            return task
    if model.can_generate() and model.config.is_encoder_decoder:
        return Translator
    if type(model).__name__ in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES.values():
        return Masked
    if model.can_generate():
        return Decoder
    return Embedder if model.get_output_embeddings() is None else Masked  # as BERT's pretraining class is
