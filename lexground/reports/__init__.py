"""The kinds of section that a report has, and their renderings as text, page and picture."""
