"""The `.knncourse` file: a ZIP of one JSON description and its steps' data. See docs/course-format.md."""

SUFFIX = ".knncourse"
