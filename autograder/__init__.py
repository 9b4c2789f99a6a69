"""The instructor's side of the course. docs/architecture.md is the map."""
