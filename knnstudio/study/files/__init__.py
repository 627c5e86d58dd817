"""The `.knnstudy` file: a ZIP of one JSON description and plain arrays. See docs/study-format.md."""

SUFFIX = ".knnstudy"
