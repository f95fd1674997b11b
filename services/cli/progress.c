#include "services/cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BAR_CELLS = 30 };

/* The cursor is left at the start, so that a line from a service overwrites the bar. */
static void replace_line(const char *text) {
    if (isatty(STDERR_FILENO)) fprintf(stderr, "\r\033[K%s\r", text);
}

void bn_progress_show(const json_t *still) {
    const char *state = json_string_value(json_object_get(still, "state"));
    if (!state || strcmp(state, "loading") == 0 || strcmp(state, "waiting") == 0) {
        replace_line("Loading...");
        return;
    }
    double progress = json_number_value(json_object_get(still, "progress"));
    char bar[BAR_CELLS + 1] = "", line[128];
    for (int cell = 0; cell < BAR_CELLS; cell++)
        bar[cell] = cell + 0.5 < progress * BAR_CELLS ? '#' : '-';
    int left_s = (int)(json_number_value(json_object_get(still, "seconds_left")) + 0.5);
    size_t used = (size_t)snprintf(line, sizeof line, "[%s] %3.0f%%", bar, 100 * progress);
    if (json_object_get(still, "spp"))
        snprintf(line + used, sizeof line - used, "  %.0f samples  %d:%02d left",
                 json_number_value(json_object_get(still, "spp")), left_s / 60, left_s % 60);
    replace_line(line);
}

void bn_progress_erase(void) { replace_line(""); }
