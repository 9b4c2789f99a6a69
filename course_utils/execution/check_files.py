"""Find the modules of checks that one assignment uses, without importing them, which would import torch."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from course_utils.execution.statements import split_statements
from course_utils.folders import PACKAGE

CHECKS, OWN_CHECKS = "course_utils.checks", "course_utils.checks.own"
EXERCISE_NAME = re.compile(r"""\b(?:checks|cases|rule_out)\(\s*["'](\w+)["']""")


def check_files(exercises: Collection[str], cells: Iterable[str], root: Path | None) -> dict[str, Path]:
    """Map module names to files: these exercises' checks, and the checks that they or `cells` import."""
    files = _modules(PACKAGE / "checks", CHECKS) | (_modules(root / "checks", OWN_CHECKS) if root else {})
    texts = {module: path.read_text(encoding="utf-8-sig", errors="replace") for module, path in files.items()}
    waiting = [module for module, text in texts.items() if set(EXERCISE_NAME.findall(text)) & set(exercises)]
    waiting += [CHECKS, *(module for source in cells for module in _imports(source, ""))]
    found: dict[str, Path] = {}
    while waiting:
        if (module := waiting.pop()) in files and module not in found:
            found[module] = files[module]
            waiting += _imports(texts[module], module.rpartition(".")[0])
    return dict(sorted(found.items()))


def own_checks(files: dict[str, Path]) -> dict[str, bytes]:
    """Read the instructor's own modules among `files`, by file name. A worker must be sent these."""
    return {path.name: path.read_bytes() for path in files.values() if not path.is_relative_to(PACKAGE)}


def _modules(folder: Path, package: str) -> dict[str, Path]:
    paths = folder.rglob("*.py") if package == CHECKS else folder.glob("*.py")
    names = {path: ".".join([package, *path.relative_to(folder).with_suffix("").parts]) for path in paths}
    return {name.removesuffix(".__init__"): path for path, name in names.items()}


def _imports(source: str, package: str) -> list[str]:
    """List the modules that code may import. `from a import b` gives a and a.b, also inside `package`."""
    names = []
    for statement in split_statements(source):
        names += [*statement.modules, *(f"{m}.{name}" for m in statement.modules for name in statement.binds)]
        names += statement.binds if statement.source.startswith("from . ") else []
    return [*names, *(f"{package}.{name}" for name in names)]
