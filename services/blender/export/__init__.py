"""From the scene as Blender evaluates it to a scene document and its parts."""
