"""Node trees that Bounce cannot run, turned into images by Cycles in another process."""
