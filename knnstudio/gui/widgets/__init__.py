"""General widgets that the panels, views and dialogs share."""
