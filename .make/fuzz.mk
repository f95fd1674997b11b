# libFuzzer under ASan and UBSan. Each tests/fuzz/NAME_fuzz.c is a target. Copy what one finds into
# tests/fuzz/found/NAME/, and the unit tests will run it from then on.

FUZZ_SECONDS ?= 60
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_MAKE = $(PARALLEL_MAKE) BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ CFLAGS='-O1 -g1' \
	SANITIZE=address,undefined,fuzzer-no-link

.PHONY: fuzz

fuzz: all ## Fuzz the readers and the message handlers, each for FUZZ_SECONDS
	@.make/packages test fuzz
	@BOUNCE_BIN=$(abspath $(BUILD)/bin) PYTHONPATH=tests $(PYTHON) -B tests/fuzz/seeds.py $(BUILD)/fuzz/corpus
	+@$(FUZZ_MAKE) $(FUZZERS:%=$(BUILD)/fuzz/%.fuzzed)

$(BUILD)/%.fuzzed: $(BUILD)/%.fuzzer
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 -print_funcs=0 -close_fd_mask=2 -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$*

$(BUILD)/%.fuzzer: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(SERVICE_LIBRARIES) $(SHARED_LIBRARY)
	@$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime

$(BUILD)/%.replay: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/replay.o \
		$(SERVICE_LIBRARIES) $(SHARED_LIBRARY)
	@$(LINK)

$(BUILD)/%.replayed: $(BUILD)/%.replay
	@$< $(wildcard tests/fuzz/found/$*/*)

FUZZERS_WITH_FINDS := $(notdir $(wildcard tests/fuzz/found/*))
unit-programs: $(FUZZERS_WITH_FINDS:%=$(BUILD)/%.replay)
test-unit: $(FUZZERS_WITH_FINDS:%=$(BUILD)/%.replayed)
