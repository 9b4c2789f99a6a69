"""Plots and widgets, one module a lesson. Each plot is a `Picture`: an image with its alt text."""
