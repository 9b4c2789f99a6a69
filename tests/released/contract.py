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

PACKAGES = ("course_utils", "autograder")
PUBLIC_PAGE = Path(__file__).parents[2] / "docs/public.md"


def notebook_code(path):
    cells = json.loads(path.read_bytes())["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def imported_names(source):
    """Return the dotted names that this code imports from the course, or takes from a module so imported."""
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


def listed_names():
    """Map each name in the table of docs/public.md to the guide that shows it."""
    rows = re.findall(r"^\| `([\w.]+)` \| (.*) \| \[(.*)\]", PUBLIC_PAGE.read_text("utf-8"), re.M)
    return {f"{module}.{name}": guide for module, names, guide in rows for name in re.findall(r"\w+", names)}


def names_in_notebooks(root):
    patterns = ("notebooks/*.ipynb", "project/*.ipynb", "source/*/*.ipynb")
    notebooks = [notebook_code(path) for pattern in patterns for path in root.glob(pattern)]
    sources = ("\n".join("".join(cell["source"]) for cell in cells) for cells in notebooks)
    return {name for source in sources for name in imported_names(source)}


def names_imported_in_guides(root):
    text = "\n".join(
        path.read_text("utf-8") for path in root.glob("docs/*.md") if path.stem != "contributing"
    )
    return imported_names(
        "\n".join(re.findall(r"^from (?:course_utils|autograder)\S* import .*", text, re.M))
    )


def public_names(root):
    plugins = re.findall(r'"(autograder\.[\w.]+)"', (root / "nbgrader_config.py").read_text("utf-8"))
    return sorted({*plugins, *listed_names(), *names_in_notebooks(root), *names_imported_in_guides(root)})


def parameters(thing):
    """List the parameters without annotations or default values: `a`, `b=`, `*`, `**rest`."""
    if not (inspect.isfunction(thing) or inspect.isclass(thing)) or not thing.__module__.startswith(PACKAGES):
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
    """Map each public name, and each public method of a class, to its parameters."""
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
    """Map each assignment to the first line of each of its answers."""
    found = {}
    for path in sorted(root.glob("release/*/*.ipynb")):
        answers = [c for c in notebook_code(path) if c["metadata"].get("nbgrader", {}).get("solution")]
        found[path.stem] = [ast.unparse(ast.parse("".join(c["source"]))).split("\n")[0] for c in answers]
    return found


if __name__ == "__main__":
    here = Path.cwd()
    print(json.dumps({"names": signatures(here), "flags": flags(), "exercises": exercises(here)}, indent=1))
