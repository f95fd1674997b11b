#include "services/cli/order.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/cli/camera_flags.h"
#include "shared/base/color.h"
#include "shared/base/flags.h"
#include "shared/base/memory.h"

#define PASSES "beauty|direct|indirect|albedo|normal|position|samples|illuminance"
#define QUALITIES "final|preview"
#define GATHERS "smooth|exact|oidn|off"
#define TONE_MAPS "filmic|neutral|linear"

enum { DEFAULT_SPP = 64, DEFAULT_BOUNCES = 8 };

/* The flags that need more than passing on. A number that is not given is NaN, a word -1. */
typedef struct {
    const char *size, *view, *option, *setup, *white_balance;
    bn_camera_flags camera;
    uint32_t spp, samples_per_worker, seed, bounces, gather_samples;
    double seconds, noise, exposure, highlight_recovery;
    double gather_radius, gather_distance, gather_angle;
    int pass, quality, gather, tone_map;
    bool layers, clean, workers_given, gather_samples_given;
} choices;

static void read_flags(int argc, char **argv, bn_order *order, choices *chosen) {
    const bn_flag flags[] = {
        {"output", "OUT", "A .png, .jpg, .exr or .pfm file", 'o', .text = &order->output},
        {"size", "WxH", "In pixels (1280x720)", .text = &chosen->size},
        {"spp", "N", "Samples a pixel (64)", .whole = &chosen->spp, .min = 1,
         .max = BN_MAX_SAMPLES},
        {"samples-per-worker", "MS", "Or this many for each worker",
         .whole = &chosen->samples_per_worker, .min = 1, .max = BN_MAX_SAMPLES},
        {"time", "SECONDS", "Or as many as fit in this time", .real = &chosen->seconds, .min = 0.01,
         .max = 1e6},
        {"clean", NULL, "Stop as soon as the picture is clean", .on = &chosen->clean},
        {"noise", "LEVEL", "Stop early at this relative error, such as 0.02",
         .real = &chosen->noise, .min = 1e-4, .max = 1},
        {"quality", QUALITIES, "preview is faster and slightly biased (final)",
         .choice = &chosen->quality},
        {"bounces", "B", "Scatterings after the first (8)", .whole = &chosen->bounces,
         .max = BN_MAX_BOUNCES},
        {"seed", "S", "Chooses the noise (0)", .whole = &chosen->seed, .max = UINT32_MAX},
        {"view", "NAME", "A saved view, with its option, set-up, look and size",
         .text = &chosen->view},
        {"option", "NAME", "A saved option", .text = &chosen->option},
        {"setup", "NAME", "A saved lighting set-up", .text = &chosen->setup},
        {"data", "DIR", "Where those are saved (~/.local/share/bounce)",
         .text = &order->session.supervisor.data},
        {"server", "URL", "Render on this running installation", .text = &order->session.server},
        {"token-file", "FILE", "Holds its token (or " BN_TOKEN_VARIABLE ")",
         .text = &order->session.supervisor.token_file},
        BN_CAMERA_FLAGS(chosen->camera),
        {"env", "FILE|sky|studio|none", "The light from outside: a .hdr or .exr map, or a word",
         .text = &order->session.environment},
        {"edits", "FILE", "Edits of lights and materials, as the viewer downloads them",
         .text = &order->session.edits},
        {"pass", PASSES, "What to write (beauty)", .choice = &chosen->pass},
        {"layers", NULL, "Put the other passes in the .exr too", .on = &chosen->layers},
        {"gather", GATHERS, "How pixels borrow from their neighbours (smooth)",
         .choice = &chosen->gather},
        {"gather-radius", "PX", "The farthest neighbour", .real = &chosen->gather_radius,
         .max = BN_MAX_GATHER_RADIUS_PX},
        {"gather-samples", "N", "A pixel with more than this borrows no more",
         .whole = &chosen->gather_samples, .max = BN_MAX_SAMPLES,
         .given = &chosen->gather_samples_given},
        {"gather-distance", "D", "A like neighbour is nearer than this, in metres",
         .real = &chosen->gather_distance, .max = 1e12},
        {"gather-angle", "DEG", "Its normal differs by less than this",
         .real = &chosen->gather_angle, .max = 180},
        {"exposure", "STOPS", "For .png and .jpg (automatic)", .real = &chosen->exposure,
         .min = -40, .max = 40},
        {"white-balance", "KELVIN|auto", "The light that looks white (6500)",
         .text = &chosen->white_balance},
        {"highlight-recovery", "SHARE", "How much of a bright window is brought back (1)",
         .real = &chosen->highlight_recovery, .max = 1},
        {"tone-map", TONE_MAPS, "neutral is Khronos PBR Neutral (filmic)",
         .choice = &chosen->tone_map},
        {"stats", "OUT.json", "Write times, and the paths that each process traced",
         .text = &order->stats},
        {"workers", "K", "Worker processes (0, or 1 under strict roles)",
         .whole = &order->session.supervisor.workers, .max = BN_MAX_WORKERS,
         .given = &chosen->workers_given},
        BN_SUPERVISOR_FLAGS(order->session.supervisor),
    };
    const bn_command_line line = {
        .usage = "bounce render SCENE -o OUT [OPTION...]",
        .summary =
            "Renders SCENE, a file or the word demo, to a picture.\n"
            "With --view, --option, --setup or --data it is the library's scene of that name.",
        .flags = flags,
        .flag_count = BN_COUNT(flags),
        .operand = &order->session.supervisor.scene,
    };
    bn_flags_parse(&line, argc, argv);
}

static const char *format_of(const char *output) {
    static const char *const formats[] = {"png", "jpg", "exr", "pfm"};
    const char *dot = strrchr(output, '.'), *extension = dot ? dot + 1 : "";
    if (strcasecmp(extension, "jpeg") == 0) return "jpg";
    for (size_t i = 0; i < BN_COUNT(formats); i++)
        if (strcasecmp(extension, formats[i]) == 0) return formats[i];
    bn_usage_error("the output '%s' must end in .png, .jpg, .exr or .pfm", output);
}

static void set_size(json_t *still, const char *text) {
    char *end = NULL;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1)
        bn_usage_error("--size takes WIDTHxHEIGHT, such as 1920x1080, not '%s'", text);
    if (width > BN_MAX_PICTURE_SIDE || height > BN_MAX_PICTURE_SIDE ||
        width * height > BN_MAX_PICTURE_PIXELS)
        bn_usage_error("--size %s is past the limit of %d pixels a side and %d in all", text,
                       BN_MAX_PICTURE_SIDE, BN_MAX_PICTURE_PIXELS);
    json_object_set_new(still, "width", json_integer(width));
    json_object_set_new(still, "height", json_integer(height));
}

/* 0 leaves it to the gateway. */
static uint32_t sample_target(const choices *chosen, uint32_t workers) {
    if ((chosen->spp > 0) + (chosen->samples_per_worker > 0) + !isnan(chosen->seconds) > 1)
        bn_usage_error("give only one of --spp, --samples-per-worker and --time");
    uint64_t pooled = (uint64_t)chosen->samples_per_worker * (workers ? workers : 1);
    if (pooled > BN_MAX_SAMPLES)
        bn_usage_error("--samples-per-worker times --workers is past the limit of %d",
                       BN_MAX_SAMPLES);
    if (pooled) return (uint32_t)pooled;
    if (chosen->spp) return chosen->spp;
    if (chosen->clean && isnan(chosen->seconds)) return 0;
    return isnan(chosen->seconds) && isnan(chosen->noise) ? DEFAULT_SPP : BN_MAX_SAMPLES;
}

static void set_word(json_t *still, const char *key, const char *words, int index) {
    if (index < 0) return;
    for (; index > 0; index--) words += strcspn(words, "|") + 1;
    json_object_set_new(still, key, json_stringn(words, strcspn(words, "|")));
}

static void set_if_given(json_t *still, const char *key, double value) {
    if (!isnan(value)) json_object_set_new(still, key, json_real(value));
}

static void set_name(json_t *still, const char *key, const char *name) {
    if (name && json_object_set_new(still, key, json_string(name)) != 0)
        bn_usage_error("the name after --%s is not valid UTF-8", key);
}

static json_t *white_balance_of(const char *text) {
    if (strcasecmp(text, "auto") == 0) return json_string("auto");
    char *end = NULL;
    double kelvin = strtod(text, &end);
    if (*end || !(kelvin >= BN_MIN_KELVIN && kelvin <= BN_MAX_KELVIN))
        bn_usage_error("--white-balance takes auto or a number from %g to %g, not '%s'",
                       (double)BN_MIN_KELVIN, (double)BN_MAX_KELVIN, text);
    return json_real(kelvin);
}

static json_t *still_of(const choices *chosen, const bn_session_config *session) {
    uint32_t workers = session->supervisor.workers, spp = sample_target(chosen, workers);
    json_t *still =
        json_pack("{so* si si sI sb sb so}", "spp", spp ? json_integer(spp) : NULL,
                  "wait_for_workers", session->server ? 0 : workers, "bounces", chosen->bounces,
                  "seed", (json_int_t)chosen->seed, "clean", chosen->clean, "passes",
                  chosen->layers, "camera", bn_camera_flags_json(&chosen->camera));
    if (chosen->size) set_size(still, chosen->size);
    set_name(still, "view", chosen->view);
    set_name(still, "option", chosen->option);
    set_name(still, "setup", chosen->setup);
    set_word(still, "pass", PASSES, chosen->pass);
    set_word(still, "quality", QUALITIES, chosen->quality);
    set_word(still, "gather", GATHERS, chosen->gather);
    set_word(still, "tone_map", TONE_MAPS, chosen->tone_map);
    set_if_given(still, "seconds", chosen->seconds);
    set_if_given(still, "noise_target", chosen->noise);
    set_if_given(still, "exposure", chosen->exposure);
    set_if_given(still, "highlight_recovery", chosen->highlight_recovery);
    if (chosen->white_balance)
        json_object_set_new(still, "white_balance_k", white_balance_of(chosen->white_balance));
    set_if_given(still, "gather_radius", chosen->gather_radius);
    set_if_given(still, "gather_distance", chosen->gather_distance);
    set_if_given(still, "gather_angle", chosen->gather_angle);
    if (chosen->gather_samples_given)
        json_object_set_new(still, "gather_samples", json_integer(chosen->gather_samples));
    return still;
}

/* On a server, a name that is no file of this machine is one of its library's. */
static void choose_source(bn_order *order, const choices *chosen) {
    bn_session_config *session = &order->session;
    const bn_supervisor_config *local = &session->supervisor;
    session->stored =
        chosen->view || chosen->option || chosen->setup || local->data ||
        (session->server && access(local->scene, F_OK) != 0 && !strchr(local->scene, '/'));
    if (session->stored && (session->edits || session->environment))
        bn_usage_error("--edits and --env would change the library's scene: save them as an "
                       "option or a set-up, or render the scene's file");
    if (session->server &&
        (order->stats || local->data || local->threads || local->memory_mb || local->roles))
        bn_usage_error("--stats, --data, --threads, --roles and --memory-mb are for this "
                       "machine's renderers, and do not go with --server");
    if (!session->server && local->token_file) bn_usage_error("--token-file needs --server");
}

bn_order bn_order_parse(int argc, char **argv) {
    bn_order order = {0};
    choices chosen = {.camera = BN_NO_CAMERA_FLAGS, .bounces = DEFAULT_BOUNCES, .tone_map = -1};
    chosen.seconds = chosen.noise = chosen.exposure = chosen.highlight_recovery = NAN;
    chosen.gather_radius = chosen.gather_distance = chosen.gather_angle = NAN;
    read_flags(argc, argv, &order, &chosen);

    if (!order.session.supervisor.scene)
        bn_usage_error("name the scene to render: a file, or demo");
    if (!order.output) bn_usage_error("name the picture to write, with -o");
    if (order.session.supervisor.roles == BN_ROLES_STRICT &&
        order.session.supervisor.workers == 0) {
        if (chosen.workers_given) bn_usage_error("--roles strict needs at least one worker");
        order.session.supervisor.workers = 1;
    }
    choose_source(&order, &chosen);
    const char *format = format_of(order.output);
    if (chosen.layers && strcmp(format, "exr") != 0)
        bn_usage_error("--layers needs an .exr output");
    order.still = still_of(&chosen, &order.session);
    snprintf(order.image, sizeof order.image, "image.%s?pass=%s%s", format,
             json_string_value(json_object_get(order.still, "pass")),
             chosen.layers ? "&layers=true" : "");
    return order;
}
