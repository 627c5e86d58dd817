"""The panel in which a course is written. The rest of the window is its preview."""
