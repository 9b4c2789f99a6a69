"""Write the model card, README.md, which must say that this is no longer the original model."""

import re
from pathlib import Path

METADATA = re.compile(r"\s*---[ \t]*\n.*?^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
BENCHMARK_SCORES = re.compile(r"^model-index:.*\n(?:(?:[ \t].*|- .*|)\n)*", re.MULTILINE)


def prepend_to_card(path: Path, paragraphs: list[str]) -> None:
    """Write the paragraphs above any original card. Keep its metadata, but not its benchmark scores."""
    original = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    metadata = match[0] if (match := METADATA.match(original)) else ""
    parts = [BENCHMARK_SCORES.sub("", metadata), *paragraphs]
    if body := original.removeprefix(metadata).strip():
        parts += ["The rest of this card describes the model before this adaptation.", "---", body]
    path.write_text("\n\n".join(part.strip() for part in parts if part) + "\n", encoding="utf-8")
