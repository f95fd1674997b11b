# Compiling and linking. Sources are found by folder, so a new file needs no rule.

CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wno-unused-parameter \
	-Wno-missing-field-initializers -Wno-format-truncation -Wno-unknown-warning-option
# No contraction, so that a sample is the same on every machine and instruction set.
MATH := -ffp-contract=off -fno-math-errno -fno-trapping-math
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

MODULES := libprotobuf-c libmicrohttpd libturbojpeg jansson libsodium libcurl libpng libwebp \
	OpenEXR stb libarchive libzip libtiff-4 libxml-2.0 draco zlib glib-2.0
MODULE_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(MODULES) 2>/dev/null))
EMBREE := $(if $(wildcard /usr/include/embree4 /usr/local/include/embree4),embree4,embree3)
# Each program is left with only the libraries that it calls: the worker gets no file parser.
LIBRARIES := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(MODULES) 2>/dev/null) \
	-l$(EMBREE) -lnng -lmeshoptimizer -lstdc++ -lm

PREPROCESS := -D_GNU_SOURCE -I. -isystem $(BUILD)/gen $(MODULE_FLAGS) $(CPPFLAGS)
C_DIALECT := -std=gnu11 $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes $(MATH)
CXX_DIALECT := -std=gnu++17 $(WARNINGS)
COMPILE = $(CC) $(PREPROCESS) $(C_DIALECT) $(SANITIZER) $(CFLAGS) -pthread -MD -MP
LINK = $(CC) $(SANITIZER) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARIES)

sources_in = $(sort $(shell find $1 -name '*.c' -o -name '*.cpp' 2>/dev/null))
# A *.simd.c is compiled again for each width of vector: see shared/simd/lanes.h.
VECTOR_LANES := 4 8 16
objects_of = $(patsubst %,$(BUILD)/obj/%.o,$(basename $1) \
	$(foreach lanes,$(VECTOR_LANES),$(patsubst %.c,%$(lanes),$(filter %.simd.c,$1))))
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
VECTOR_FLAGS_8 := -mavx2
VECTOR_FLAGS_16 := -mavx512f -mavx512vl -mavx512dq -mavx512bw
else
# Only x86-64 has wider vectors, so elsewhere those versions are never chosen.
VECTOR_FLAGS_8 := -Wno-psabi
VECTOR_FLAGS_16 := -Wno-psabi
endif

PROTOS := $(wildcard proto/*.proto)
PROTO_HEADERS := $(PROTOS:%.proto=$(BUILD)/gen/%.pb-c.h)
WEB := services/gateway/web
WEB_FILES := $(sort $(shell find $(WEB) -type f ! -name '.*' 2>/dev/null))
ADD_ON := $(BUILD)/gen/blender.zip
ADD_ON_FILES := $(sort $(shell find services/blender -name '*.py' -o -name '*.toml' 2>/dev/null))
PROGRAMS := $(addprefix $(BUILD)/bin/,bounce bounce-direct bounce-indirect bounce-gateway bounce-import)
SHARED_LIBRARY := $(BUILD)/lib/shared.a

.PHONY: programs
programs: $(PROGRAMS)

$(SHARED_LIBRARY): $(call objects_of,$(call sources_in,shared)) \
	$(PROTOS:%.proto=$(BUILD)/gen/%.pb-c.o)

# service FOLDER,PROGRAM: all but main.c goes into a library, which unit tests link too.
define service
$(BUILD)/lib/$1.a: $(call objects_of,$(filter-out %/main.c,$(call sources_in,services/$1)))
$(BUILD)/bin/$2: $(BUILD)/obj/services/$1/main.o $(BUILD)/lib/$1.a $(SHARED_LIBRARY)
SERVICE_LIBRARIES += $(BUILD)/lib/$1.a
endef
$(eval $(call service,cli,bounce))
$(eval $(call service,direct,bounce-direct))
$(eval $(call service,indirect,bounce-indirect))
$(eval $(call service,gateway,bounce-gateway))
$(eval $(call service,importer,bounce-import))
$(BUILD)/lib/gateway.a: $(BUILD)/gen/web_files.o

$(PROGRAMS):
	@mkdir -p $(@D) && echo "link    $@"
	@$(LINK)

$(SHARED_LIBRARY) $(SERVICE_LIBRARIES):
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c | $(PROTO_HEADERS)
	@mkdir -p $(@D) && echo "compile $<"
	@$(COMPILE) -c -o $@ $<

define vector_rule
$(BUILD)/obj/%.simd$1.o: %.simd.c | $(PROTO_HEADERS)
	@mkdir -p $$(@D) && echo "compile $$< for $1 lanes"
	@$$(COMPILE) -DLANES=$1 $(VECTOR_FLAGS_$1) -c -o $$@ $$<
endef
$(foreach lanes,$(VECTOR_LANES),$(eval $(call vector_rule,$(lanes))))

$(BUILD)/obj/%.o: %.cpp | $(PROTO_HEADERS)
	@mkdir -p $(@D) && echo "compile $<"
	@$(CXX) $(PREPROCESS) $(CXX_DIALECT) $(SANITIZER) $(CXXFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(PROTO_HEADERS)
	@$(COMPILE) -I$(@D) -c -o $@ $<

$(BUILD)/gen/proto/%.pb-c.c $(BUILD)/gen/proto/%.pb-c.h: proto/%.proto
	@mkdir -p $(@D) && echo "protoc  $<"
	@protoc --proto_path=proto --c_out=$(@D) $<

$(ADD_ON): .make/pack-add-on shared/base/version.h $(ADD_ON_FILES) $(sort $(dir $(ADD_ON_FILES)))
	@mkdir -p $(@D) && echo "pack    $@"
	@.make/pack-add-on $@

$(BUILD)/gen/web_files.c: .make/embed-web $(ADD_ON) $(WEB_FILES) $(sort $(dir $(WEB_FILES)))
	@mkdir -p $(@D)
	@.make/embed-web $(WEB) $(WEB_FILES) $(ADD_ON) >$@

-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)
