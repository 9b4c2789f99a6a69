"""The error that is the user's to mend."""


class CourseError(Exception):
    """Bad input or a missing file. The message names the cause; commands print it without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook too, show the message alone."""
        return str(self).splitlines()
