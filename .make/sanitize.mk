# The tests again under sanitizers, each in a build folder of its own.

SANITIZED = $(PARALLEL_MAKE) --output-sync CFLAGS='-O1 -g1'
ASAN_MAKE = $(SANITIZED) BUILD=$(BUILD)/asan SANITIZE=address,undefined
TSAN_MAKE = $(SANITIZED) BUILD=$(BUILD)/tsan SANITIZE=thread

ifeq ($(SANITIZE),thread)
$(BUILD)/bin/bounce-gateway: $(call objects_of,tests/tsan_json.c)
$(BUILD)/bin/bounce-gateway: private LDFLAGS += -Wl,--wrap=json_delete
endif

.PHONY: sanitized-programs test-asan test-tsan

# Before 2.76, GLib keeps small blocks in an allocator of its own, which sanitizers cannot follow.
test-asan test-tsan: export G_SLICE = always-malloc

# Tracing is slow under them, so the farm's picture gets fewer samples.
test-asan: export BOUNCE_TEST_SAMPLES = 48
test-tsan: export BOUNCE_TEST_SAMPLES = 16

sanitized-programs:
	@.make/packages build test
	+@$(ASAN_MAKE) programs unit-programs
	+@$(TSAN_MAKE) programs

test-asan: ## Run the unit and system tests under AddressSanitizer and UBSan
	@.make/packages build test
	+@$(ASAN_MAKE) programs test-unit
	+@$(ASAN_MAKE) --output-sync=none test-system PYTEST_ARGS='-m "not unsanitized" $(PYTEST_ARGS)'

# setarch is there since the shadow memory does not fit under new kernels' wide address randomisation.
test-tsan: export TSAN_OPTIONS = halt_on_error=1 suppressions=$(abspath tests/tsan.supp)
test-tsan: ## Run the tests that are marked `threads` under ThreadSanitizer
	@.make/packages build test
	+@$(TSAN_MAKE) programs
	+@setarch -R $(TSAN_MAKE) --output-sync=none test-system PYTEST_ARGS='-m threads $(PYTEST_ARGS)'
