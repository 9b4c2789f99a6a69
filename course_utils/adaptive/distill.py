"""Step 5 by distillation: fit each new row so that the frozen model reads it as it read the pieces.

The idea is that of Dobler, Elliott and de Melo, Token Distillation (2025).
"""

import copy
import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.tasks.task import frame_of, reads_left_to_right
from course_utils.adaptive.tokenizers import Ids, plain_encoder
from course_utils.adaptive.training.embeddings import Damper, head_damper
from course_utils.adaptive.working import working
from course_utils.data.passages import blocks_of_lines
from course_utils.errors import CourseError

LAYERS = 3  # only the model's first layers are run
CONTEXT = 4  # tokens around a new one, whose place among them varies so that its row fits any position
PASSES = 12  # snippets that each new token is fitted on
BATCH = 64
HEARD = 512  # tokens on which a tied head's inputs are looked at
STEP = 0.12  # Adam's first learning rate, as a share of the spread of the old rows' entries


def find_snippets(texts: Iterable[str], extended: Any, first_id: int, seed: int = 0) -> dict[int, list[Ids]]:
    """For each new id that occurs, up to PASSES of its occurrences, drawn evenly, with their neighbours."""
    encoder, chance = plain_encoder(extended), random.Random(seed)
    found: dict[int, list[Ids]] = {}
    seen: dict[int, int] = {}
    for block in blocks_of_lines(texts, 500_000):
        for line in encoder.encode_batch_fast(block.split("\n")):
            ids = line.ids
            for position, i in enumerate(ids):
                if i >= first_id:
                    seen[i] = seen.get(i, 0) + 1
                    slot = seen[i] - 1 if seen[i] <= PASSES else chance.randrange(seen[i])
                    if slot < PASSES:
                        start = max(0, position - chance.randint(0, CONTEXT))
                        snippet = tuple(ids[start : start + CONTEXT + 1])
                        found.setdefault(i, [])[slot : slot + 1] = [snippet]
    return found


def first_layers(model: Any, layers: int) -> Any:
    """A frozen copy of the model's first layers, with no head."""
    if model.config.is_encoder_decoder:
        raise CourseError("distillation needs an encoder or a decoder, not both. Use --init mean.")
    config = copy.deepcopy(model.config)
    config.num_hidden_layers = min(layers, config.num_hidden_layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]
    with torch.random.fork_rng(devices=[]):
        body = transformers.AutoModel.from_config(config, dtype=torch.float32)
    body.load_state_dict(model.base_model.state_dict(), strict=False)
    return body.eval().requires_grad_(False)


def _states(body: Any, inputs: list[torch.Tensor]) -> torch.Tensor:
    """The last hidden states of all inputs, end to end."""
    scale = getattr(body.get_input_embeddings(), "embed_scale", 1)  # which Gemma's layer applies to ids alone
    mask = pad_sequence([vectors.new_ones(len(vectors)) for vectors in inputs], batch_first=True)
    states = body(
        inputs_embeds=scale * pad_sequence(inputs, batch_first=True), attention_mask=mask
    ).last_hidden_state
    return states[mask.bool()]


def _tied_damper(model: Any, snippets: list[list[int]]) -> Damper:
    """Where the rows are the head's too, they must not move in ways that only the head would notice."""
    head = model.get_output_embeddings()
    if head is None or head.weight is not model.get_input_embeddings().weight or not snippets:
        return lambda change: change
    ids = torch.tensor([i for snippet in snippets for i in snippet][:HEARD])
    with working(model):
        return head_damper(model, lambda: [model(part[None].to(model.device)) for part in ids.split(32)])


def distilled_rows(
    model: Any,
    sequences: Sequence[Ids],
    extended: Any,
    texts: Iterable[str],
    seed: int = 0,
    progress: Callable[[str], None] = lambda step: None,
) -> torch.Tensor:
    """The new rows, for a model that has not been extended yet. A token that never occurs keeps its mean.

    Each snippet is read twice, in old tokens and in new. Every position's state should equal the old one:
    for a new token, the mean of its pieces' states or, in a model that reads left to right, its last piece's.
    """
    first_id, device = len(extended) - len(sequences), "cuda" if torch.cuda.is_available() else "cpu"
    body = first_layers(model, LAYERS).to(device)
    left_to_right = reads_left_to_right(body)
    old = body.get_input_embeddings().weight
    means = mean_rows(old, sequences)
    changes = torch.nn.Embedding.from_pretrained(torch.zeros_like(means), freeze=False, sparse=True)
    optimizer = torch.optim.SparseAdam(changes.parameters(), betas=(0.5, 0.9))
    start, end = frame_of(extended)
    found, chance = find_snippets(texts, extended, first_id, seed), random.Random(seed)

    def pieces(i: int) -> Ids:
        return sequences[i - first_id] if i >= first_id else (i,)

    heard = [[piece for i in own[0] for piece in pieces(i)] for own in found.values()]
    damp = _tied_damper(model, heard if left_to_right else [])

    def rows(numbers: torch.Tensor) -> torch.Tensor:
        return means[numbers] + damp(changes(numbers))

    def loss(snippets: list[Ids]) -> torch.Tensor:
        framed = [[*start, *snippet, *end] for snippet in snippets]
        ids = torch.tensor([i for snippet in framed for i in snippet], device=device)
        sizes = torch.tensor([len(pieces(i)) for i in ids.tolist()], device=device)
        states = _states(body, [old[[piece for i in snippet for piece in pieces(i)]] for snippet in framed])
        if left_to_right:
            target = states[sizes.cumsum(0) - 1]
        else:
            target = torch.stack([span.mean(0) for span in states.split(sizes.tolist())])
        new = ids >= first_id
        vectors = old[ids.where(~new, 0)].index_put((new,), rows(ids[new] - first_id))
        difference = _states(body, list(vectors.split(list(map(len, framed))))) - target
        return (difference / states.std(0).clamp_min(1e-6)).square().sum()  # a few dimensions are huge

    spread = old.std().item()
    for done in range(PASSES):
        progress(f"Distilling, pass {done + 1} of {PASSES}")
        optimizer.param_groups[0]["lr"] = STEP * spread * (1 - done / PASSES)
        snippets = [own[done % len(own)] for own in found.values()]
        chance.shuffle(snippets)
        snippets.sort(key=lambda snippet: sum(len(pieces(i)) for i in snippet))  # for less padding
        for first in range(0, len(snippets), BATCH):
            optimizer.zero_grad()
            loss(snippets[first : first + BATCH]).backward()
            optimizer.step()
    return (means + damp(changes.weight)).detach().to(model.get_input_embeddings().weight)
