"""What every part of the add-on uses."""
