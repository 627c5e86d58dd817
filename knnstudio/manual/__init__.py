"""The guide and the glossary, which ship with the app so that Help needs no network."""

from importlib.resources import files


def page(name: str) -> str:
    """The Markdown of "guide" or "glossary"."""
    return (files(__name__) / f"{name}.md").read_text(encoding="utf-8")
