"""How adaptation changed a model, before any fine-tuning. Each result is a column of adaptations.csv."""

import math
import time
from collections.abc import Mapping

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from course_utils.adaptive import Ids, mean_rows
from course_utils.experiments import training
from course_utils.experiments.metrics import compute_f1
from course_utils.experiments.tasks import Splits

SAMPLE_TOKENS, BATCH_TOKENS, MAX_LENGTH = 3000, 400, 256  # counted with the original tokenizer
TIMING_ROUNDS = 2
PROBE_EXAMPLES = 1000  # from each split, as in fine-tuning
# CPU time leaves out other programs' work. But it also leaves out a GPU's, so a GPU needs wall-clock time.
TIMER = time.process_time if training.DEVICE == "cpu" else time.perf_counter
ModelAndTokenizer = tuple[PreTrainedModel, PreTrainedTokenizerFast]


def state_shift(old: torch.Tensor, new: torch.Tensor) -> float:
    """Return how far the texts' hidden states moved on average. 1 is the mean distance between two texts."""
    return ((new - old).norm(dim=1).mean() / torch.pdist(old).mean()).item()


class _TimedEncoder:
    """Runs a model without its head. It keeps each text's hidden state and each batch's shortest time."""

    def __init__(self, model_and_tokenizer: ModelAndTokenizer, texts: list[str], batch_size: int) -> None:
        model, tokenizer = model_and_tokenizer
        self.body, self.pad_id = model.base_model.to(training.DEVICE).eval(), tokenizer.pad_token_id
        self.ids = tokenizer(texts, truncation=True, max_length=MAX_LENGTH).input_ids
        self.batches = training.batch_by_length(range(len(texts)), list(map(len, self.ids)), batch_size)
        self.states = torch.empty(len(texts), model.config.hidden_size)
        self.seconds = [math.inf] * len(self.batches)

    def run_batch(self, number: int) -> None:
        indices, start = self.batches[number], TIMER()
        output = self.body(**training.model_inputs([self.ids[i] for i in indices], self.pad_id))
        self.states[indices] = output.last_hidden_state[:, 0].cpu()  # A classifier reads the first position.
        self.seconds[number] = min(self.seconds[number], TIMER() - start)


@torch.no_grad()
def compare_models(old: ModelAndTokenizer, new: ModelAndTokenizer, texts: list[str]) -> dict[str, float]:
    """Run both models on the first texts. Return the `state_shift`, as "drift", and their ratio of times."""
    lengths = list(map(len, old[1](texts, truncation=True, max_length=MAX_LENGTH).input_ids))
    count = max(2, int(np.searchsorted(np.cumsum(lengths), SAMPLE_TOKENS)))
    batch_size = max(1, BATCH_TOKENS * count // SAMPLE_TOKENS)
    before, after = (_TimedEncoder(model, texts[:count], batch_size) for model in (old, new))
    for _ in range(TIMING_ROUNDS):
        for number in range(len(before.batches)):  # The models take turns, so a busy machine slows both.
            before.run_batch(number)
            after.run_batch(number)
    before.body.cpu()
    after.body.cpu()
    time_ratio = sum(after.seconds) / sum(before.seconds)
    return {"drift": state_shift(before.states, after.states), "inference_time": time_ratio}


@torch.no_grad()
def describe_new_embeddings(embeddings: torch.Tensor, pieces: Mapping[int, Ids]) -> dict[str, float]:
    """Measure the geometry of the new tokens' embeddings. `pieces` has the old ids that each token replaces.

    spread      their mean distance from their centre, divided by the same for the old embeddings
    directions  the number of principal components that hold 90% of their variance
    spelling    their mean cosine similarity with the mean of their pieces' embeddings
    """
    old, new = embeddings[: min(pieces)], embeddings[list(pieces)]
    old_centre, centred = old.mean(0), new - new.mean(0)
    variances = torch.linalg.svdvals(centred).square()
    means = mean_rows(embeddings, list(pieces.values()))
    return {
        "spread": (centred.norm(dim=1).mean() / (old - old_centre).norm(dim=1).mean()).item(),
        "directions": int((variances.cumsum(0) < 0.9 * variances.sum()).sum()) + 1,
        "spelling": torch.cosine_similarity(new - old_centre, means - old_centre).mean().item(),
    }


def score_bag_of_embeddings(
    embeddings: torch.Tensor, tokenizer: PreTrainedTokenizerFast, splits: Splits, metric: str
) -> dict[str, float]:
    """Measure how well the embeddings alone, with no layer of the model, predict the development labels.

    probe   the F1 of a logistic regression on the normalized sum of a text's centred embeddings
    unseen  the percentage of development tokens that are in no training example
    """
    train, dev = splits.train[:PROBE_EXAMPLES], splits.dev[:PROBE_EXAMPLES]
    texts = (training.with_leading_space(example.text for example in split) for split in (train, dev))
    train_ids, dev_ids = (tokenizer(t, add_special_tokens=False, verbose=False).input_ids for t in texts)
    centred = (embeddings - embeddings.mean(0)).detach().numpy()
    x_train, x_dev = (normalize([centred[ids].sum(0) for ids in split]) for split in (train_ids, dev_ids))
    classifier = LogisticRegression(C=10, max_iter=1000).fit(x_train, [example.label for example in train])
    predicted = [[label] for label in classifier.predict(x_dev)]
    is_unseen = np.isin(np.concatenate(dev_ids), np.concatenate(train_ids), invert=True)
    f1 = compute_f1(metric, [example.labels for example in dev], predicted)
    return {"unseen": 100 * is_unseen.mean().item(), "probe": f1}
