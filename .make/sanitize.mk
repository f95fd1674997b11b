# The tests again under sanitizers, each in a build folder of its own.

SANITIZED = $(PARALLEL_MAKE) --output-sync CFLAGS='-O1 -g1'
ASAN_MAKE = $(SANITIZED) BUILD=$(BUILD)/asan SANITIZE=address,undefined
TSAN_MAKE = $(SANITIZED) BUILD=$(BUILD)/tsan SANITIZE=thread

ifeq ($(SANITIZE),thread)
$(BUILD)/bin/bounce-gateway: $(call objects_of,tests/tsan_json.c)
endif

.PHONY: sanitized-programs test-asan test-tsan

sanitized-programs:
	@.make/packages build test
	+@$(ASAN_MAKE) programs unit-programs
	+@$(TSAN_MAKE) programs

test-asan: export LSAN_OPTIONS = print_suppressions=0 suppressions=$(abspath tests/lsan.supp)
test-asan: ## Run the unit and system tests under AddressSanitizer and UBSan
	@.make/packages build test
	+@$(ASAN_MAKE) programs test-unit
	+@$(ASAN_MAKE) --output-sync=none test-system PYTEST_ARGS='-m "not unsanitized" $(PYTEST_ARGS)'

# Tracing is very slow under ThreadSanitizer, so the farm's picture gets fewer samples.
test-tsan: export BOUNCE_TEST_SAMPLES = 16
# Threads are left unjoined when a program gives up waiting for nng to close a socket. setarch is
# there since the shadow memory does not fit under the wide address randomisation of new kernels.
test-tsan: export TSAN_OPTIONS = halt_on_error=1 report_thread_leaks=0 suppressions=$(abspath tests/tsan.supp)
test-tsan: ## Run the tests that are marked `threads` under ThreadSanitizer
	@.make/packages build test
	+@$(TSAN_MAKE) programs
	+@setarch -R $(TSAN_MAKE) --output-sync=none test-system PYTEST_ARGS='-m threads $(PYTEST_ARGS)'
