"""The errors that are the user's to mend."""


class CourseError(Exception):
    """Bad input or a missing file. The message names the cause; commands print it without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook too, show the message alone."""
        return str(self).splitlines()


class Ungradable(Exception):
    """A file that cannot be judged at all. The message is the cause, and reads on from the file's name."""
