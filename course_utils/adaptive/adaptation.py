"""An adapted model with what was measured on it, and the folder that it is saved as."""

import csv
import json
import math
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from course_utils.adaptive.essays import Writing
from course_utils.adaptive.folder import whole_folder
from course_utils.adaptive.harm import Harm
from course_utils.adaptive.kinds import Ids
from course_utils.adaptive.savings import Savings
from course_utils.adaptive.score import Candidate
from course_utils.adaptive.source import Source
from course_utils.adaptive.teach import Teaching
from course_utils.errors import CourseError

TINY_SAVING = 0.03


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
    teaching: Teaching | None = None
    inside_words: bool = False
    source: Source = field(default_factory=Source, repr=False)
    writings: tuple[Writing, ...] = ()  # of a decoder

    @property
    def first_id(self) -> int:
        return len(self.tokenizer) - len(self.tokens)

    @property
    def warnings(self) -> list[str]:
        """Each with its remedy."""
        found = []
        if harmed := " and on ".join(f"{harm.text} text" for harm in self.harm if harm.is_large):
            remedy = (
                "Bring more text or more --teach-minutes," if self.teaching else "Run again with --teach,"
            )
            found.append(
                f"The new tokens have harmed this {self.job}, on {harmed}. Do not use it in the original's "
                f"place as it is. {remedy} ask for fewer --tokens, or fine-tune it on your task."
            )
        if any(writing.stutters for writing in self.writings):
            found.append(
                "This decoder writes one new token over and over, where the original does not. Do not use "
                "it in the original's place. Run again with fewer --tokens, --teach or another --seed."
            )
        if self.unmeasured:
            found.append(f"Harm was not measured {self.unmeasured} Compare the two models before you use it.")
        if self.savings.before and self.savings.share < TINY_SAVING:
            found.append(
                f"The saving is tiny, {self.savings.share:.1%}, and not worth any change in what the model "
                "does. Keep the original, or try more text, --score frequency or --inside-words."
            )
        return found

    def save(self, out: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the model, its tokenizer, the files that came with them, tokens.tsv and summary.json."""
        with whole_folder(Path(out), overwrite) as folder:
            try:
                self.source.save(self.model, self.tokenizer, folder)
            except SafetensorError as error:  # how a full disk is reported
                raise CourseError(f"could not write {out}: {error}") from error
            for weights in folder.glob("*.safetensors"):  # which are written for their owner's eyes only
                shutil.copymode(folder / "config.json", weights)
            self._write_tokens(folder / "tokens.tsv")
            (folder / "summary.json").write_text(json.dumps(self._summary(), indent=2), encoding="utf-8")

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
            "inside_words": self.inside_words,
            "savings": asdict(self.savings) | {"share": self.savings.share},
            "harm": [asdict(harm) | ({} if math.isfinite(harm.new) else {"new": None}) for harm in self.harm],
            "writings": [asdict(writing) for writing in self.writings],
            "teaching": self.teaching and asdict(self.teaching),
            "warnings": self.warnings,
        }
