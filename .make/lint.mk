# Linters. clang-tidy leaves a stamp for each file, so a second run checks only what changed.

C_FILES := $(shell find shared services tests -name '*.[ch]' -o -name '*.cpp')
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c %.cpp,$(C_FILES)))
SHELL_FILES = $(shell grep -rlE '^\#!.*(/| )(ba)?sh$$' .ci .make tests)

.PHONY: lint lint-c lint-python lint-shell format
LINTERS += lint-c lint-python lint-shell

lint: ## Install the linters, and run them all
	@.make/packages build test lint node
	+@$(PARALLEL_MAKE) --output-sync --keep-going $(LINTERS)

format: ## Lay out the C code
	@clang-format -i $(C_FILES)

lint-c: $(TIDY_STAMPS)
	@clang-format --dry-run --Werror $(C_FILES)

$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_FILES)) | $(PROTO_HEADERS)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(PREPROCESS) $(if $(filter %.c,$<),$(C_DIALECT),$(CXX_DIALECT)) \
		>$@ 2>&1 || { cat $@; false; }

lint-python:
	flake8 services tests
	mypy --config-file .make/mypy.ini --cache-dir $(BUILD)/mypy services/blender

lint-shell:
	shellcheck $(SHELL_FILES)
