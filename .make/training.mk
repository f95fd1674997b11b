# Training the smooth gather's network on generated rooms: see docs/gather.md.

TRAINING := $(BUILD)/training
TRAINING_ROOMS ?= 200
TRAINING_STEPS ?= 20000
TRAINING_SOURCES := $(call sources_in,tests/training)
TRAINING_PROGRAMS := $(patsubst tests/training/%_main.c,$(TRAINING)/%,$(filter %_main.c,$(TRAINING_SOURCES)))

.PHONY: train

train: $(TRAINING)/train $(shell seq -f '$(TRAINING)/room-%g.example' $(TRAINING_ROOMS)) ## Train the gather again, and rewrite its weights
	$< shared/gather/smooth/weights.inc $(TRAINING_STEPS) $(filter %.example,$^)

$(TRAINING)/room-%.example: | $(TRAINING)/render oidn
	@PYTHONPATH=tests $(PYTHON) -B -m training.rooms $(@D) $* $$(($* + 1))
	BOUNCE_OIDN=$(BOUNCE_OIDN) $(TRAINING)/render $(@:.example=.glb) $@ $*

$(TRAINING_PROGRAMS): $(TRAINING)/%: $(BUILD)/obj/tests/training/%_main.o \
		$(call objects_of,$(filter-out %_main.c,$(TRAINING_SOURCES))) $(BUILD)/lib/importer.a $(SHARED_LIBRARY)
	@mkdir -p $(@D)
	@$(LINK)

# Built with the tests, so that they cannot fall behind the code that they train.
unit-programs: $(TRAINING_PROGRAMS)
