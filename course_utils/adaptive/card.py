"""The model card, README.md, which must say that this is no longer the original model."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from course_utils.adaptive.adaptation import Adaptation

METADATA = re.compile(r"\s*---[ \t]*\n.*?^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
SCORES = re.compile(r"^model-index:.*\n(?:(?:[ \t].*|- .*|)\n)*", re.MULTILINE)  # which the hub displays


def write_card(result: "Adaptation", path: Path) -> None:
    """Put a notice above the original's card, if there is one. Its metadata stays, but for its scores."""
    original = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    metadata = found[0] if (found := METADATA.match(original)) else ""
    parts = [SCORES.sub("", metadata), *_notice(result)]
    if body := original.removeprefix(metadata).strip():
        parts += ["The rest of this card describes the model before this adaptation.", "---", body]
    path.write_text("\n\n".join(part.strip() for part in parts if part) + "\n", encoding="utf-8")


def _notice(result: "Adaptation") -> list[str]:
    name = re.sub(r"[`\s]+", " ", result.source.name)
    training = f"trained for {result.teaching.steps:,} steps" if result.teaching else "not trained further"
    figures = [f"- {result.savings.share:.1%} fewer tokens"] if result.savings.before else []
    figures += [f"- {harm}" for harm in result.harm]
    return [
        "# Adapted model",
        f"This model was adapted from `{name}` with `course adapt`. "
        f"It has {len(result.tokens):,} new tokens, listed in `tokens.tsv`. "
        f"Their embeddings were initialized by `{result.init}` and {training}. "
        "All other weights are the original's. Use it only with the tokenizer in this folder.",
        "On held-out text:" if figures else "It was not compared with the original.",
        "\n".join(figures),
        *(f"**Warning:** {warning}" for warning in result.warnings),
    ]
