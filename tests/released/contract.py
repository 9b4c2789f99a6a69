"""What a checkout promises: its public names with their parameters, its commands' flags and its exercises.

As a program, it prints that for the checkout in the current folder.
"""

import ast
import importlib
import inspect
import json
import re
from pathlib import Path

import typer


def notebook_code(path):
    cells = json.loads(path.read_bytes())["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def imported_names(source):
    """Dotted names that this code imports from the course, or takes from a module so imported."""
    nodes, aliases = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and re.match(r"course_utils|autograder", node.module or ""):
            aliases |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
    modules = {alias for alias, name in aliases.items() if inspect.ismodule(find(name))}
    used = [n for n in nodes if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") in modules]
    return {*aliases.values(), *(f"{aliases[node.value.id]}.{node.attr}" for node in used)}


def find(name):
    module, _, attribute = name.rpartition(".")
    owner = importlib.import_module(module)
    return getattr(owner, attribute) if hasattr(owner, attribute) else importlib.import_module(name)


def public_names(root):
    names = set(re.findall(r'"(autograder\.[\w.]+)"', (root / "nbgrader_config.py").read_text("utf-8")))
    for path in (
        path for package in ("course_utils", "autograder") for path in root.glob(f"{package}/**/*.py")
    ):
        if "\n__all__ = " in path.read_text("utf-8"):
            module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            names |= {f"{module}.{name}" for name in importlib.import_module(module).__all__}
    for path in [
        *root.glob("notebooks/*.ipynb"),
        *root.glob("project/*.ipynb"),
        *root.glob("source/*/*.ipynb"),
    ]:
        names |= imported_names("\n".join("".join(cell["source"]) for cell in notebook_code(path)))
    for path in root.glob("docs/*.md"):
        lines = re.findall(r"^from (?:course_utils|autograder)\S* import .*", path.read_text("utf-8"), re.M)
        names |= imported_names("\n".join(lines))
    return sorted(names)


def parameters(thing):
    """As in a signature, without annotations or default values: `a`, `b=`, `*`, `**rest`."""
    if not (inspect.isfunction(thing) or inspect.isclass(thing)) or not thing.__module__.startswith(OURS):
        return []
    if inspect.isclass(thing) and not inspect.isfunction(thing.__init__):
        return []
    found = []
    for p in inspect.signature(thing).parameters.values():
        if p.kind is p.KEYWORD_ONLY and not any(name.startswith("*") for name in found):
            found.append("*")
        stars = {p.VAR_POSITIONAL: "*", p.VAR_KEYWORD: "**"}.get(p.kind, "")
        found.append(f"{stars}{p.name}{'' if p.default is p.empty else '='}")
    return found


def signatures(root):
    """By public name; a class's public methods have entries of their own."""
    found = {}
    for name in public_names(root):
        found[name] = parameters(thing := find(name))
        if inspect.isclass(thing) and not name.startswith("autograder."):
            methods = {k: v for k, v in vars(thing).items() if inspect.isfunction(v) and k[0] != "_"}
            found |= {f"{name}:{method}": parameters(function) for method, function in methods.items()}
    return {name: " ".join(words) for name, words in found.items()}


def flags():
    commands = typer.main.get_command(find("autograder.cli.app")).commands
    return {name: " ".join(opt for p in c.params for opt in p.opts) for name, c in sorted(commands.items())}


def exercises(root):
    """By assignment: the first line of each graded answer."""
    found = {}
    for path in sorted(root.glob("release/*/*.ipynb")):
        answers = [c for c in notebook_code(path) if c["metadata"].get("nbgrader", {}).get("solution")]
        found[path.stem] = [ast.unparse(ast.parse("".join(c["source"]))).split("\n")[0] for c in answers]
    return found


OURS = ("course_utils", "autograder")

if __name__ == "__main__":
    here = Path.cwd()
    print(json.dumps({"names": signatures(here), "flags": flags(), "exercises": exercises(here)}, indent=1))
