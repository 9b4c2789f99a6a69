"""From a rebuilt notebook to a verdict on each test: which code an answer needs, and running it."""
