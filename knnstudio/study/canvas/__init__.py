"""What the canvas shows of a study: its axes, points, map, overlays and probe."""
