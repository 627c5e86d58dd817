"""Courses: chapters of lessons, each a few steps of text beside a live study."""
