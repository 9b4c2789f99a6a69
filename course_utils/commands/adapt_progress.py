"""What `course adapt` shows while it works."""

from collections.abc import Iterable, Iterator

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from course_utils.commands import console


class Steps(Progress):
    """A line a step on standard error. A terminal also shows its time, a bar and the text read so far."""

    def __init__(self) -> None:
        columns = BarColumn(), TextColumn("{task.fields[read]}"), TimeElapsedColumn()
        super().__init__(*columns, console=console.err, transient=True, disable=not console.err.is_terminal)
        self.step = self.add_task("", total=None, read="")
        self.characters = self.tenths = 0

    def begin(self, name: str) -> None:
        console.err.print(f"{name} ...")
        self.characters = self.tenths = 0
        self.remove_task(self.step)
        self.step = self.add_task("", total=None, read="")

    def advance_to(self, share: float) -> None:
        """A log, which cannot show a bar, gets a line for each tenth."""
        self.update(self.step, total=1, completed=share, read=f"{share:.0%}")
        if self.disable and int(10 * share) > self.tenths:
            self.tenths = int(10 * share)
            console.err.print(f"  {share:.0%}")

    def read(self, characters: int) -> None:
        before, self.characters = self.characters, self.characters + characters
        if before // 100_000 != self.characters // 100_000:
            self.update(self.step, read=f"{self.characters / 1e6:,.1f} million characters")


class Watched:
    """Texts that report how much of them has been read."""

    def __init__(self, texts: Iterable[str], steps: Steps) -> None:
        self.texts, self.steps = texts, steps

    def __iter__(self) -> Iterator[str]:
        for text in self.texts:
            self.steps.read(len(text))
            yield text
