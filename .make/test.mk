# Tests. Each tests/unit/**/*_test.c is a program; the other sources there are their helpers.

PYTHON ?= /usr/bin/python3
PYTEST = BOUNCE_BIN=$(abspath $(BUILD)/bin) $(PYTHON) -B -m pytest -c tests/pytest.ini $(PYTEST_ARGS)
# PYTEST_ADDOPTS come first, so that PYTEST_ARGS can override them.
PARALLEL_PYTEST = PYTEST_ADDOPTS="-n 2" $(PYTEST)

UNIT_SOURCES := $(call sources_in,tests/unit)
# ONLY=word runs the unit tests whose path has that word.
UNIT_TESTS := $(foreach source,$(filter %_test.c,$(UNIT_SOURCES)),\
	$(if $(findstring $(or $(ONLY),_test),$(source)),$(BUILD)/$(source:.c=)))
UNIT_HELPERS := $(BUILD)/lib/unit.a

.PHONY: test test-unit test-system test-browser unit-programs

test: all ## Install what the tests need, and run the unit, system and browser tests
	@.make/packages test
	+@$(PARALLEL_MAKE) --output-sync test-unit
	$(PARALLEL_PYTEST) tests/browser tests/system

unit-programs: $(UNIT_TESTS)
test-unit: $(UNIT_TESTS:=.run)

test-system test-browser: test-%: programs
	$(PARALLEL_PYTEST) tests/$*

$(BUILD)/tests/unit/%_test.run: $(BUILD)/tests/unit/%_test
	@$<

$(BUILD)/tests/unit/%_test: $(BUILD)/obj/tests/unit/%_test.o $(UNIT_HELPERS) $(SERVICE_LIBRARIES) \
		$(SHARED_LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -lcmocka

$(UNIT_HELPERS): $(call objects_of,$(filter-out %_test.c,$(UNIT_SOURCES)))
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qcs $@ $^

.PHONY: last-release
last-release: ## Build the last release into build/last-release, for BOUNCE_RELEASE_TREE
	@mkdir -p $(BUILD)/last-release
	git archive 8c11ce0 | tar -x -C $(BUILD)/last-release
	MAKEFLAGS= make -C $(BUILD)/last-release >$(BUILD)/last-release.log

.PHONY: soak stress
stress: all ## 10,000 scene switches and 1,000 dropped connections, under which no process may end
	@.make/packages test
	BOUNCE_BIN=$(abspath $(BUILD)/bin) PYTHONPATH=tests $(PYTHON) -B tests/system/stress.py $(ARGS)

soak: all ## Ten minutes of workspaces, edits, stills, links, visitors and worker churn
	@.make/packages test
	BOUNCE_BIN=$(abspath $(BUILD)/bin) PYTHONPATH=tests $(PYTHON) -B tests/system/soak.py $(ARGS)
