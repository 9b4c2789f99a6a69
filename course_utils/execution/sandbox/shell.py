"""Jupyter's own interpreter, IPython, less what reaches outside Python. Nothing is installed or shown."""

from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics.script import ScriptMagics
from IPython.utils.text import SList
from traitlets.config import Config

from course_utils.execution.sandbox.errors import Lacks

KERNEL_MAGICS = ("autosave", "clear", "cls", "connect_info", "less", "man", "more")  # Jupyter adds these.


class Shell(InteractiveShell):
    lacks: Lacks

    def system(self, cmd: str) -> None:
        """`!command`, and `%pip` too."""

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self.lacks.noticed.append("it uses the output of a shell command, and none is run")
        return SList() if split else ""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


def start_shell(student: ModuleType, home: Path, lacks: Lacks) -> InteractiveShell:
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(config=config, user_module=student, ipython_dir=str(home / ".ipython"))
    shell.lacks = lacks
    for name in ("script", *ScriptMagics(shell).script_magics):  # %%bash and its like
        shell.register_magic_function(lambda line, cell: None, "cell", name)
    for name in KERNEL_MAGICS:
        shell.register_magic_function(lambda line: None, "line", name)
    return shell
