"""Migrating an older study file's description to the current format."""

from knnstudio.study.settings import Plain


def migrated(description: Plain) -> Plain:
    """The description, changed in place. It is not yet validated, so any part may be of the wrong type."""
    if description["version"] < 2:  # a model without a rule for vote ties took the nearest member
        settings = description["settings"]
        for owner in (settings, *settings.get("pins", ())):
            owner["model"] = {"vote_ties": "nearest"} | owner.get("model", {})
        if settings.get("picked") is not None:
            settings["picked"] = {"vote_ties": "nearest"} | settings["picked"]
        labs = settings.setdefault("labs", {})  # double descent always had six inputs
        labs["descent"] = {"inputs": 6} | labs.get("descent", {})
    return description
