"""Delimited text and workbooks, cut into cells."""
