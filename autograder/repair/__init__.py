"""From the files that a student sent to a notebook with the release's cells and the student's work."""
