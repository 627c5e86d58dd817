"""The canvas, with its toolbar and what the mouse and the keyboard do on it."""
