# `make help` lists the targets. The rules are in .make/, a file for each subject.

BUILD ?= build
PREFIX ?= /usr/local
SCENE ?= demo

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all run install uninstall clean help

# A second make, since pkg-config must be asked after the packages are there. A `+` hands it the jobs.
PARALLEL_MAKE = $(MAKE) $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

include .make/build.mk $(filter-out .make/build.mk,$(wildcard .make/*.mk))

all: ## Install missing packages, and build the programs into build/bin
	@.make/packages build
	+@$(PARALLEL_MAKE) programs

run: all ## Build, and serve SCENE (the demo) with the options in ARGS
	@exec $(BUILD)/bin/bounce serve "$(SCENE)" $(ARGS)

install: all ## Copy the programs to DESTDIR/PREFIX/bin
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(PROGRAMS)

uninstall: ## Remove them again
	cd "$(DESTDIR)$(PREFIX)/bin" && rm -f $(notdir $(PROGRAMS))

clean: ## Remove everything that was built
	rm -rf "$(BUILD)"

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile .make/*.mk | expand -t 16
