"""The HTTP API. Nothing here uses bpy, so all of it may run on any thread."""
