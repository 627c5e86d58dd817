"""Showing a course step by step, and editing one."""
