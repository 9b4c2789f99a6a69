"""Making a course: lint the masters, release them, audit their tests, and hand out the kit."""
