# Benchmarks. ARGS picks some of them, and --quick a smaller load: see docs/performance.md.

SCENES ?= $(or $(BOUNCE_SCENES),../shared/scenes)
BLENDER ?= blender
BOUNCE_OIDN ?= $(abspath $(BUILD)/lib/bounce/oidn/lib/libOpenImageDenoise.so.2)

.PHONY: bench

bench: all oidn ## Measure speed and quality beside Cycles (BLENDER) on the public SCENES
	@.make/packages test bench
	@BOUNCE_BIN=$(abspath $(BUILD)/bin) BOUNCE_OIDN=$(BOUNCE_OIDN) PYTHONPATH=tests $(PYTHON) -B -m bench \
		--scenes "$(SCENES)" --blender "$(BLENDER)" --output $(BUILD)/bench $(ARGS)
