"""The files of checks that bear on one assignment, found without importing them, since that takes torch."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from course_utils.execution.statements import statements
from course_utils.folders import PACKAGE

CHECKS, OWN = "course_utils.checks", "course_utils.checks.own"
REGISTERS = re.compile(r"""\b(?:checks|cases|rule_out)\(\s*["'](\w+)["']""")


def check_files(exercises: Collection[str], cells: Iterable[str], root: Path | None) -> dict[str, Path]:
    """By module: those that register a check of these exercises, and all that they and the cells import."""
    files = _modules(PACKAGE / "checks", CHECKS) | (_modules(root / "checks", OWN) if root else {})
    texts = {module: path.read_text(encoding="utf-8-sig", errors="replace") for module, path in files.items()}
    waiting = [module for module, text in texts.items() if set(REGISTERS.findall(text)) & set(exercises)]
    waiting += [CHECKS, *(module for source in cells for module in _imports(source, ""))]
    found: dict[str, Path] = {}
    while waiting:
        if (module := waiting.pop()) in files and module not in found:
            found[module] = files[module]
            waiting += _imports(texts[module], module.rpartition(".")[0])
    return dict(sorted(found.items()))


def own_checks(files: dict[str, Path]) -> dict[str, bytes]:
    """By path below checks/: the instructor's own among `files`, which a worker must be sent."""
    own = {module: path for module, path in files.items() if not path.is_relative_to(PACKAGE)}
    return {path.name: path.read_bytes() for path in own.values()}


def _modules(folder: Path, package: str) -> dict[str, Path]:
    paths = folder.rglob("*.py") if package == CHECKS else folder.glob("*.py")
    names = {path: ".".join([package, *path.relative_to(folder).with_suffix("").parts]) for path in paths}
    return {name.removesuffix(".__init__"): path for path, name in names.items()}


def _imports(source: str, package: str) -> list[str]:
    """More names than are modules: `from a import b` may mean a or a.b, and either may be relative."""
    names = []
    for statement in statements(source):
        names += [*statement.modules, *(f"{m}.{name}" for m in statement.modules for name in statement.binds)]
        names += statement.binds if statement.source.startswith("from . ") else []
    return [*names, *(f"{package}.{name}" for name in names)]
