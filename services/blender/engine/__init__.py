"""The render engine: the rendered viewport, F12, and opening the scene in a browser."""
