"""An adapted model with what was measured on it, and the folder that it is saved as."""

import csv
import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from course_utils.adaptive.card import write_card
from course_utils.adaptive.evaluation.degradation import Harm
from course_utils.adaptive.evaluation.generation import Writing
from course_utils.adaptive.evaluation.savings import Savings
from course_utils.adaptive.folder import whole_folder
from course_utils.adaptive.score import Candidate
from course_utils.adaptive.source import Source
from course_utils.adaptive.tokenizers import Ids
from course_utils.adaptive.training.loop import Training
from course_utils.adaptive.training.search import Attempt
from course_utils.errors import CourseError


@dataclass(frozen=True)
class Adaptation:
    model: Any
    tokenizer: Any
    tokens: dict[Ids, Candidate]  # the new ones, in the order of their ids
    savings: Savings
    parameters_added: int
    projected: int  # how many rows came from word2vec
    job: str = ""
    harm: tuple[Harm, ...] = ()
    unmeasured: str = ""  # why a figure of harm is missing
    teaching: Training | None = None
    inside_words: bool = False
    source: Source = field(default_factory=Source, repr=False)
    writings: tuple[Writing, ...] = ()  # of a decoder
    init: str = "mean"
    attempts: tuple[Attempt, ...] = ()  # on the validation set; the last one is this model

    @property
    def first_id(self) -> int:
        return len(self.tokenizer) - len(self.tokens)

    @property
    def warnings(self) -> list[str]:
        """What is wrong with an untrained model. A trained one with such a fault is never returned."""
        found, remedy = [], "Leave out --init, or add --teach, to get a model that is within it."
        if texts := " and on ".join(f"{harm.text} text" for harm in self.harm if harm.is_large):
            found.append(f"This untrained {self.job} is outside its tolerance on {texts}. {remedy}")
        if any(writing.stutters for writing in self.writings):
            found.append(
                "This untrained decoder writes one new token over and over, where the original does not."
            )
        if self.unmeasured:
            found.append(f"Degradation was not measured {self.unmeasured}")
        return found

    def save(self, out: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the model, its tokenizer, their other files, the card, tokens.tsv and summary.json."""
        with whole_folder(Path(out), overwrite) as folder:
            try:
                self.source.save(self.model, self.tokenizer, folder)
            except SafetensorError as error:  # how a full disk is reported
                raise CourseError(f"could not write {out}: {error}") from error
            for weights in folder.glob("*.safetensors"):  # which are written for their owner's eyes only
                shutil.copymode(folder / "config.json", weights)
            self._write_tokens(folder / "tokens.tsv")
            write_card(self, folder / "README.md")
            summary = json.loads(
                json.dumps(self._summary()), parse_constant=lambda _: None
            )  # JSON has no NaN
            (folder / "summary.json").write_text(json.dumps(summary, indent=2), encoding="utf-8")

    def _write_tokens(self, path: Path) -> None:
        # A token starts with Ġ, ▁, ## or something other than punctuation, and none holds white space.
        # So none needs quoting or reads as a formula, and a line can be split at its tabs.
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, delimiter="\t", quotechar=None, lineterminator="\n")
            table.writerow(["id", "token", "pieces", *Candidate._fields])
            for i, (pieces, candidate) in enumerate(self.tokens.items(), self.first_id):
                token = self.tokenizer.convert_ids_to_tokens(i)
                table.writerow([i, token, " ".join(map(str, pieces)), *candidate])

    def _summary(self) -> dict[str, Any]:
        return {
            "job": self.job,
            "tokens_added": len(self.tokens),
            "init": self.init,
            "inside_words": self.inside_words,
            "savings": asdict(self.savings) | {"share": self.savings.share},
            "harm": [asdict(harm) for harm in self.harm],
            "writings": [asdict(writing) for writing in self.writings],
            "teaching": self.teaching and asdict(self.teaching),
            "attempts": [asdict(attempt) for attempt in self.attempts],
            "warnings": self.warnings,
        }
