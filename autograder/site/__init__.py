"""The course as a static book with slides, made from the notebooks."""
