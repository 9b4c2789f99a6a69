"""Define how each type of model is compared with the original, and its training loss. Start with base.py.

base.py               `ModelTask`, the base class. This file picks a subclass by the model's head.
decoder.py            Next-token prediction, measured in bits per byte.
masked_lm.py          Masked-token prediction, measured in bits per masked token.
classifier.py         Labels for a text or for its words, measured by agreement with the original.
embedder.py           One vector for a text, measured by its cosine with the original's.
encoder_decoder.py    Translation or summary, measured by the words shared with the original's.
self_distillation.py  The loss that makes a model treat new tokens as it treated the old ones.
"""

from transformers import PreTrainedTokenizerFast
from transformers.models.auto import modeling_auto as auto

from course_utils.adaptive.models.runtime import Model
from course_utils.adaptive.tasks.base import ModelTask
from course_utils.adaptive.tasks.classifier import Classifier, Tagger
from course_utils.adaptive.tasks.decoder import Decoder
from course_utils.adaptive.tasks.embedder import Embedder
from course_utils.adaptive.tasks.encoder_decoder import EncoderDecoder
from course_utils.adaptive.tasks.masked_lm import MaskedLM


def detect_task(model: Model, tokenizer: PreTrainedTokenizerFast, pooling: str | None = None) -> ModelTask:
    """Pick the task by the model's head. A model with a sentence-transformers `pooling` is an embedder."""
    name = type(model).__name__
    if pooling:
        return Embedder(model, tokenizer, pooling)
    if name in auto.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES.values():
        return Classifier(model, tokenizer)
    if name in auto.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES.values():
        return Tagger(model, tokenizer)
    if model.can_generate() and model.config.is_encoder_decoder:
        return EncoderDecoder(model, tokenizer)
    if name in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES.values():
        return MaskedLM(model, tokenizer)
    if model.can_generate():
        return Decoder(model, tokenizer)
    if model.get_output_embeddings() is not None:  # such as BertForPreTraining
        return MaskedLM(model, tokenizer)
    return Embedder(model, tokenizer, "mean")
