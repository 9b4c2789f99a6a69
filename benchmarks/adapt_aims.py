"""What `course adapt` costs a model, and what --teach wins back, on text that had no part in either.

    python benchmarks/adapt_aims.py decoder MODEL [--minutes N]
    python benchmarks/adapt_aims.py distill MODEL
    python benchmarks/adapt_aims.py embedder [MODEL] [--minutes N]
    python benchmarks/adapt_aims.py classifier [MODEL] [--minutes N]

The domain is hpo, tested on its held-out fifth. General text is wikinews. Run it on a quiet machine, since
teaching goes by the clock.
"""

import argparse
import random
import statistics
import tempfile
import time
from typing import Any

import numpy as np
import torch
import transformers
from sklearn.metrics import f1_score

from course_utils.adaptive import Adaptation, adapt_model, measure_savings, open_model, open_tokenizer
from course_utils.adaptive.harm import Exam
from course_utils.adaptive.jobs import Job, job_of
from course_utils.adaptive.samples import Passage
from course_utils.adaptive.teach import batches_of, descend, reading_list
from course_utils.adaptive.working import working
from course_utils.data import hpo_documents, hpo_terms, load_documents, wikipedia_articles
from course_utils.experiments.batches import spaced
from course_utils.experiments.optimizer import Descent
from course_utils.experiments.tasks import TASKS, without
from course_utils.models import cached_step

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
PROMPTS = ["Hypoplasia of the", "An abnormal increase in the", "The city council said on Monday that"]
REQUESTS = [
    "Repeat this sentence: The child has hypoplasia of the distal phalanges.",
    *(
        "What is a cataract?",
        "What do the kidneys do?",
        "Who was Napoleon?",
        "Write a function to add two numbers.",
    ),
]


def adapted(options: argparse.Namespace, **more: Any) -> Adaptation:
    settings = {
        "tokens": options.tokens,
        "score": "frequency",
        "held_out": [],
        "teach_minutes": options.minutes,
    }
    return adapt_model(
        hpo_documents(), None, options.model, inside_words=options.inside_words, **settings, **more
    )


def exams_of(name: str, result: Adaptation, tokens: int) -> list[Exam]:
    """The original sits them."""
    job = job_of(
        open_model(name), open_tokenizer(name), result.tokenizer, list(result.tokens), result.source.pooling
    )
    print(f"{name}: {measure_savings(hpo_documents(held_out=True), job.old, job.new).share:.1%} fewer tokens")
    texts = {"domain": hpo_documents(held_out=True), "general": load_documents("wikinews")}
    with working(job.model):
        return [Exam(job, kind, Passage(0, "\n".join(own)), tokens) for kind, own in texts.items()]


def report(arm: str, exams: list[Exam], model: Any, is_adapted: bool = True) -> None:
    """The interval is for the change, from resampling the passages."""
    job = exams[0].job
    job.model = model
    for exam in exams:
        with working(model):
            after = exam.read(job.new if is_adapted else job.old)
        old, new = job.figures(exam.before, after, exam.unchanged)
        changes = []
        for numbers in np.random.default_rng(0).integers(len(after), size=(500, len(after))):
            pair = job.figures([exam.before[i] for i in numbers], [after[i] for i in numbers], exam.unchanged)
            changes.append(pair[1] / pair[0] - 1)
        low, high = np.quantile(changes, [0.025, 0.975])
        change = f"{new / old - 1:+.1%}, {low:+.1%} to {high:+.1%}"
        print(f"  {arm}, {exam.name}, {len(exam)} passages: {job.measure} {old:.3f}, {new:.3f} ({change})")


def show_writing(arm: str, model: Any, tokenizer: Any, first_id: int) -> None:
    chats = [[{"role": "user", "content": request}] for request in REQUESTS if tokenizer.chat_template]
    asked = [
        tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True) for chat in chats
    ]
    for prompt in asked or PROMPTS:
        ids = tokenizer(prompt, return_tensors="pt")
        with working(model):
            written = model.generate(**ids.to(model.device), max_new_tokens=24, do_sample=False)[
                0, ids.input_ids.shape[1] :
            ]
        new = int((written >= first_id).sum())
        print(f"  {arm} writes, with {new} new tokens: {prompt[-32:]!r} {tokenizer.decode(written)!r}")


@torch.no_grad()
def seconds_to_write(model: Any, tokenizer: Any, text: str) -> float:
    """One pass for each token, with the cache, as `generate` makes."""
    with working(model):
        began, step = time.perf_counter(), cached_step(model)
        for i in tokenizer.encode(text):
            step(torch.tensor([[i]], device=model.device))
        return time.perf_counter() - began


def train_whole(job: Job, minutes: float) -> None:
    """All of the original's weights, on the text and schedule that teaching has."""
    lessons = reading_list(hpo_documents(), wikipedia_articles(), 0)
    optimizer = torch.optim.Adam(job.model.float().parameters(), 5e-5, fused=True)
    descend(job, optimizer, batches_of(job, lessons, 0), 60 * minutes, torch.inf, lambda share: None)


def decoder(options: argparse.Namespace) -> None:
    result = adapted(options, teach=True)
    exams = exams_of(options.model, result, options.test_tokens)
    original, old = exams[0].job.model, exams[0].job.old
    print(f"  {result.teaching}")
    report("taught", exams, result.model)
    text = " ".join(hpo_documents(held_out=True)[::500])
    for arm, model, tokenizer in (("original", original, old), ("taught", result.model, result.tokenizer)):
        show_writing(arm, model, tokenizer, len(old))
        seconds = seconds_to_write(model, tokenizer, text)
        print(f"  {arm}: {len(tokenizer.encode(text))} tokens in {seconds:.1f} s")
    train_whole(job_of(original, old, old, []), options.minutes)
    report("original, trained for as long", exams, original, is_adapted=False)


def distill(options: argparse.Namespace) -> None:
    exams: list[Exam] = []
    for init in ("mean", "distill"):
        began = time.perf_counter()
        result = adapted(options, init=init)
        seconds = time.perf_counter() - began
        exams = exams or exams_of(options.model, result, options.test_tokens)
        report(f"{init}, {seconds:.0f} s", exams, result.model)
        if result.job == "decoder":
            show_writing(init, result.model, result.tokenizer, result.first_id)


def embedder(options: argparse.Namespace) -> None:
    exams: list[Exam] = []
    for arm in ("mean", "taught"):
        result = adapted(options, teach=arm == "taught")
        exams = exams or exams_of(options.model, result, options.test_tokens)
        report(arm, exams, result.model)
    print(f"  {result.teaching}")


def fine_tuned(name: str, texts: list[str], labels: list[int], seed: int) -> Any:
    torch.manual_seed(seed)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name, num_labels=max(labels) + 1)
    model.get_input_embeddings().requires_grad_(False)
    tokenizer, chance = open_tokenizer(name), random.Random(seed)
    order = [i for _ in range(4) for i in chance.sample(range(len(texts)), len(texts))]
    descent = Descent([p for p in model.train().parameters() if p.requires_grad], 1e-4, len(order) // 16 + 1)
    for start in range(0, len(order), 16):
        batch = order[start : start + 16]
        inputs = tokenizer([texts[i] for i in batch], padding=True, return_tensors="pt")
        descent.step(model(**inputs, labels=torch.tensor([labels[i] for i in batch])).loss)
    return model.eval()


@torch.no_grad()
def guesses(model: Any, tokenizer: Any, texts: list[str]) -> np.ndarray:
    batches = (
        tokenizer(texts[i : i + 50], padding=True, return_tensors="pt") for i in range(0, len(texts), 50)
    )
    return torch.cat([model(**batch).logits.argmax(-1) for batch in batches]).numpy()


def classifier(options: argparse.Namespace) -> None:
    """1,000 labels first. The new tokens come after, from the names and synonyms of the other terms."""
    train, dev, test = TASKS["hpo"].read()
    train, classes = train[:1000], sorted({example.label for example in train})
    phrases = [phrase for term in hpo_terms() if not term.held_out for phrase in (term.name, *term.synonyms)]
    phrases = spaced(without(dict.fromkeys(phrases), [example.text for example in dev + test]))
    (texts, labels), (test_texts, truth) = (
        (spaced(e.text for e in split), [classes.index(e.label) for e in split]) for split in (train, test)
    )
    scores: dict[str, list[float]] = {}
    for seed in range(3):
        with tempfile.TemporaryDirectory() as folder:
            model, old = fine_tuned(options.model, texts, labels, seed), open_tokenizer(options.model)
            model.save_pretrained(folder)
            old.save_pretrained(folder)
            found = {"original": guesses(model, old, test_texts)}
            for arm in ("mean", "taught"):
                teaching = {"teach": arm == "taught", "teach_minutes": options.minutes, "seed": seed}
                result = adapt_model(
                    phrases, None, folder, tokens=options.tokens, score="frequency", held_out=[], **teaching
                )
                found[arm] = guesses(result.model, result.tokenizer, test_texts)
        print(f"seed {seed}: {measure_savings(test_texts, old, result.tokenizer).share:.1%} fewer tokens")
        for arm, own in found.items():
            scores.setdefault(arm, []).append(100 * f1_score(truth, own, average="macro"))
            print(
                f"  {arm}: macro-F1 {scores[arm][-1]:.1f}, agreement {(own == found['original']).mean():.1%}"
            )
    print(", ".join(f"{arm} {statistics.mean(own):.1f}" for arm, own in scores.items()))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (decoder, distill, embedder, classifier)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("model", nargs="?", default=MINILM)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--tokens", type=int, default=2000)
    parser.add_argument("--inside-words", action="store_true")
    parser.add_argument("--test-tokens", type=int, default=3000)
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    jobs[arguments.job](arguments)
