# The add-on's tests. They run the real Blender, and are skipped unless BOUNCE_BLENDER is its command.

.PHONY: test-blender

test-blender: all ## Test the Blender add-on, against Cycles and under Xvfb (BOUNCE_BLENDER)
	@.make/packages test blender
	$(PYTEST) tests/blender
