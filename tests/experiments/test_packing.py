"""A batch without its padding must train as it does with it."""

import pytest
import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
)

from course_utils.experiments.finetune import load_classifier
from course_utils.experiments.packing import PACKABLE_MODELS
from course_utils.experiments.training import DEVICE, model_inputs

pytestmark = pytest.mark.skipif(DEVICE != "cpu", reason="A GPU keeps the padding.")
IDS = [[5, 31], [5, 90, 7, 90, 12], [8], [5, 7, 31]]
SIZES = {"vocab_size": 100, "hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}


def save_model(folder, model_type, **settings):
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, initializer_range=0.5, **SIZES, **settings)
    AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("per_token", [False, True])
@pytest.mark.parametrize("model_type", [*PACKABLE_MODELS, "distilbert", "mpnet"])
def test_logits_and_gradients_are_those_of_the_plain_model(tmp_path, model_type, per_token):
    folder = save_model(tmp_path, model_type)
    auto_class = AutoModelForTokenClassification if per_token else AutoModelForSequenceClassification
    torch.manual_seed(0)
    plain = auto_class.from_pretrained(folder, num_labels=3).double()
    torch.manual_seed(0)
    packed = load_classifier(folder, 3, per_token).double()
    batch = model_inputs(IDS, plain.config.pad_token_id)
    real_tokens = batch["attention_mask"].bool() if per_token else slice(None)
    logits = [model(**batch).logits[real_tokens] for model in (plain, packed)]
    torch.testing.assert_close(*logits)
    sum(each.square().sum() for each in logits).backward()
    gradients = [{name: each.grad for name, each in model.named_parameters()} for model in (plain, packed)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta"])
def test_the_layers_see_only_real_tokens(tmp_path, model_type):
    model, shapes = load_classifier(save_model(tmp_path, model_type), 3, per_token=False), []
    query = model.base_model.encoder.layer[0].attention.self.query
    query.register_forward_hook(lambda module, args, output: shapes.append(output.shape[:2]))
    model(**model_inputs(IDS, model.config.pad_token_id))
    assert shapes == [(1, 11)]


def test_attention_has_its_dropout_in_training_only(tmp_path):
    model = load_classifier(save_model(tmp_path, "roberta", hidden_dropout_prob=0.0), 3, per_token=False)
    batch = model_inputs(IDS, model.config.pad_token_id)
    for training in (False, True):
        first, second = (model.train(training)(**batch).logits for _ in range(2))
        assert torch.equal(first, second) != training
