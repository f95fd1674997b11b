/* Runs a fuzz target on the files that are named, without libFuzzer. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        bn_bytes file;
        if (!bn_file_read(argv[i], SIZE_MAX / 2, &file, &(bn_error){0})) return BN_EXIT_FAILURE;
        printf("replay %s\n", argv[i]);
        LLVMFuzzerTestOneInput(file.data, file.size);
        free(file.data);
    }
    return 0;
}
