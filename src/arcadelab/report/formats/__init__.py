"""Blocks as files: the page, Markdown, LaTeX, CSV, PNG and PDF."""
