#include "services/cli/session.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "services/cli/data_folder.h"
#include "services/cli/edits_file.h"
#include "services/cli/import.h"
#include "services/cli/progress.h"
#include "services/cli/stored_scene.h"
#include "shared/base/clock.h"
#include "shared/base/listener.h"
#include "shared/base/memory.h"

/* An installation's queue outlasts a restart of its gateway, so the command does too. */
static const double LONGEST_OUTAGE_S = 300;
static const char INTERRUPTED[] = "interrupted; nothing was written";

struct bn_session {
    bn_session_config config;
    double started_s;
    char *scratch; /* A temporary folder. */
    char *data;    /* The data folder of a stored scene, or NULL. */
    bn_supervisor *supervisor;
    bn_client *client;
    json_t *names;       /* That uploads got. */
    GPtrArray *borrowed; /* Routes to DELETE at the end, the last first. */
};

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) { interrupted = 1; }

bn_client *bn_session_client(const bn_session *session) { return session->client; }

const bn_supervisor *bn_session_supervisor(const bn_session *session) {
    return session->supervisor;
}

/* A supervisor that failed has logged its own cause. */
static bool is_working(bn_supervisor_state state, bn_error *err) {
    return state == BN_SUPERVISOR_READY ||
           bn_fail(err, "%s", state == BN_SUPERVISOR_INTERRUPTED ? INTERRUPTED : "");
}

/* Brief at first, so that a short render ends on time. */
static bool pause_polling(const bn_session *session, bn_error *err) {
    int wait_ms = (int)fmin(5 + 1e3 * (bn_now_s() - session->started_s) / 30, 200);
    if (session->supervisor)
        return is_working(bn_supervisor_tend(session->supervisor, wait_ms), err);
    poll(NULL, 0, wait_ms);
    return !interrupted || bn_fail(err, INTERRUPTED);
}

static bool has_state(const json_t *work, const char *state) {
    return g_strcmp0(json_string_value(json_object_get(work, "state")), state) == 0;
}

json_t *bn_session_await(bn_session *session, const char *route, bn_error *err) {
    json_t *done = NULL;
    for (double heard_s = bn_now_s(); !done && pause_polling(session, err);) {
        json_auto_t *work = bn_client_call(session->client, "GET", route, NULL, err);
        if (!work && err->kind == BN_ERR_UNAVAILABLE && bn_now_s() < heard_s + LONGEST_OUTAGE_S)
            continue;
        if (!work) break;
        heard_s = bn_now_s();
        if (has_state(work, "failed")) {
            bn_error_set(err, "%s", json_string_value(json_object_get(work, "problem")));
            break;
        }
        bn_progress_show(work);
        if (has_state(work, "done")) done = json_incref(work);
    }
    bn_progress_erase();
    return done;
}

/* Takes over `body`, which is NULL if a name in it was not UTF-8. */
static bool change(bn_session *session, const char *method, const char *route, json_t *body,
                   bn_error *err) {
    if (!body) return bn_fail(err, "a name on the command line is not valid UTF-8");
    json_auto_t *answer = bn_client_call(session->client, method, route, body, err);
    json_decref(body);
    return answer != NULL;
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *upload_as(bn_session *session, const char *collection, const char *name,
                             const char *path, bn_error *err) {
    g_autofree char *item = bn_client_route(session->client, collection, name);
    g_autofree char *route = g_strconcat(item, "?existing=keep-both", NULL);
    json_auto_t *answer = bn_client_put_file(session->client, route, path, err);
    if (!answer) return NULL;
    json_t *given = json_object_get(answer, "name");
    if (json_array_append(session->names, given) == 0) name = json_string_value(given);
    if (session->config.server) /* A map cannot go before the scene that uses it. */
        g_ptr_array_insert(session->borrowed, 0,
                           bn_client_route(session->client, collection, name));
    return name;
}

const char *bn_session_upload(bn_session *session, const char *collection, const char *path,
                              bn_error *err) {
    return upload_as(session, collection, file_name(path), path, err);
}

/* A scene that needs other files goes as a zip of them all, which the importer packs. */
static const char *upload_scene(bn_session *session, const char *path, bn_error *err) {
    g_autofree char *zip = g_strconcat(session->scratch, "/scene.zip", NULL);
    json_auto_t *report = bn_import_report(path, zip, err);
    if (!report) return NULL;
    if (access(zip, F_OK) != 0) return bn_session_upload(session, "scenes", path, err);
    g_autofree char *name = g_strconcat(file_name(path), ".zip", NULL);
    return upload_as(session, "scenes", name, zip, err);
}

/* Nobody's picture changes, since the scene is shown in a workspace of the session's own. */
static bool enter_workspace(bn_session *session, bn_error *err) {
    const bn_session_config *config = &session->config;
    const char *scene = config->supervisor.scene;
    scene = config->stored ? bn_stored_scene_name(session->client, scene, session->names, err)
                           : upload_scene(session, scene, err);
    if (!scene) return false;
    g_autofree char *name = g_strdup_printf("command-%08x", g_random_int());
    char *route = bn_client_route(session->client, "workspaces", name);
    g_ptr_array_add(session->borrowed, route);
    if (!change(session, "PUT", route, json_pack("{ss sb}", "scene", scene, "temporary", 1), err))
        return false;
    bn_client_set_workspace(session->client, name);
    uint32_t workers = config->supervisor.workers;
    return !workers ||
           change(session, "PUT", "workers", json_pack("{si}", "requested", workers), err);
}

void bn_session_leave_scene(bn_session *session) {
    bn_client_set_workspace(session->client, NULL);
    while (session->borrowed->len > 0) {
        char *route = g_ptr_array_steal_index(session->borrowed, session->borrowed->len - 1);
        json_decref(bn_client_call(session->client, "DELETE", route, NULL, &(bn_error){0}));
        free(route);
    }
}

static const char *environment_kind(const char *environment) {
    static const char *const words[] = {"sky", "overcast", "studio", "none"};
    for (size_t i = 0; i < BN_COUNT(words); i++)
        if (strcasecmp(environment, words[i]) == 0) return words[i];
    return "map";
}

typedef struct {
    const char *key, *collection, *noun, *extensions;
} file_field;

#define IMAGES " png jpg jpeg webp tif tiff bmp tga gif psd exr "

static const file_field LAMP_FILES[] = {{"profile", "profiles", "photometric file", " ies ldt "},
                                        {0}};
static const file_field MATERIAL_FILES[] = {{"color_map", "textures", "image", IMAGES},
                                            {"roughness_map", "textures", "image", IMAGES},
                                            {"normal_map", "textures", "image", IMAGES},
                                            {0}};

typedef struct {
    bn_session *session;
    const char *edits_path;
    json_t *uploaded; /* The library's name for each of the edits'. */
} uploading;

/* If it lies beside the edits. The edit then names it as the library does. */
static bool upload_named(const uploading *u, json_t *edit, const file_field *field, bn_error *err) {
    const char *name = json_string_value(json_object_get(edit, field->key));
    if (!name) return true;
    if (!json_object_get(u->uploaded, name)) {
        g_autofree char *path = bn_edits_file_find(u->edits_path, name, field->extensions);
        if (!path && (u->session->config.server || u->session->config.stored)) return true;
        if (!path)
            return bn_fail(err, "there is no %s %s beside %s", field->noun, name, u->edits_path);
        const char *given = bn_session_upload(u->session, field->collection, path, err);
        if (!given) return false;
        json_object_set_new(u->uploaded, name, json_string(given));
    }
    json_object_set(edit, field->key, json_object_get(u->uploaded, name));
    return true;
}

static bool upload_section(const uploading *u, json_t *section, const char *noun,
                           const file_field *fields, bn_error *err) {
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (section, name, edit) {
        for (const file_field *field = fields; field->key; field++) {
            if (upload_named(u, edit, field, err)) continue;
            bn_error_prefix(err, "%s \"%s\"", noun, name);
            return false;
        }
    }
    return true;
}

static bool upload_files(bn_session *session, const char *edits_path, json_t *edits,
                         bn_error *err) {
    json_auto_t *uploaded = json_object();
    const uploading u = {session, edits_path, uploaded};
    const char *name = NULL;
    json_t *object = NULL;
    json_object_foreach (json_object_get(edits, "objects"), name, object) {
        if (!upload_section(&u, json_object_get(object, "materials"), "material", MATERIAL_FILES,
                            err))
            return false;
    }
    return upload_section(&u, json_object_get(edits, "materials"), "material", MATERIAL_FILES,
                          err) &&
           upload_section(&u, json_object_get(edits, "lamps"), "lamp", LAMP_FILES, err);
}

static bool put_edits(bn_session *session, const char *path, bn_error *err) {
    json_auto_t *edits = bn_edits_file_read(path);
    if (!upload_files(session, path, edits, err)) return false;
    json_auto_t *answer = edits ? bn_client_call(session->client, "PUT", "edits", edits, err)
                                : bn_client_put_file(session->client, "edits", path, err);
    if (edits && !answer) bn_error_prefix(err, "%s", path);
    return answer != NULL;
}

/* The map goes first, since the edits may name it. */
static bool apply_edits(bn_session *session, bn_error *err) {
    const char *environment = session->config.environment, *edits = session->config.edits;
    const char *kind = environment ? environment_kind(environment) : "", *map = NULL;
    if (strcmp(kind, "map") == 0) {
        map = bn_session_upload(session, "environments", environment, err);
        if (!map) return false;
    }
    if (edits && !put_edits(session, edits, err)) return false;
    return !environment ||
           change(session, "PATCH", "edits",
                  json_pack("{s{ss ss?}}", "environment", "kind", kind, "map", map), err);
}

static bool await_direct(bn_session *session, bn_error *err) {
    do {
        json_auto_t *status = bn_client_call(session->client, "GET", "status", NULL, err);
        if (!status) return false;
        if (json_array_size(json_object_get(status, "processes")) > 0) return true;
    } while (pause_polling(session, err));
    return false;
}

static bool find_data_folder(bn_session *session, bn_error *err) {
    const char *given = session->config.supervisor.data;
    session->data = given ? bn_strdup(given) : bn_default_data_folder();
    g_autofree char *lock = g_build_filename(session->data, "lock", NULL);
    int fd = open(lock, O_RDONLY | O_CLOEXEC);
    bool in_use = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;
    if (fd >= 0) close(fd);
    if (in_use)
        return bn_fail(err, "a running Bounce is using %s: give its address with --server",
                       session->data);
    g_autofree char *label = g_build_filename(session->data, "bounce.json", NULL);
    return access(label, F_OK) == 0 ||
           bn_fail(err, "nothing is saved in %s: name the data folder with --data", session->data);
}

static bool start_services(bn_session *session, bn_error *err) {
    if (session->config.stored && !find_data_folder(session, err)) return false;
    bn_endpoint endpoint;
    int fd = bn_listener_open("127.0.0.1", 0, err);
    if (fd < 0 || !bn_listener_endpoint(fd, &endpoint, err)) return false;
    bn_supervisor_config config = session->config.supervisor;
    config.stills_only = true;
    config.http_fd = fd;
    config.data = session->data ?: session->scratch;
    if (session->config.stored) config.scene = NULL;
    const char *token = bn_supervisor_invent_secret(BN_TOKEN_VARIABLE);
    session->supervisor = bn_supervisor_start(&config, err);
    bool ok =
        session->supervisor && is_working(bn_supervisor_await_ready(session->supervisor), err);
    close(fd); /* So that a request to a dead gateway fails, and does not wait. */
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%u", endpoint.port);
    session->client = bn_client_create(url, token);
    return ok && await_direct(session, err);
}

static bool connect_to_server(bn_session *session, bn_error *err) {
    const char *file = session->config.supervisor.token_file;
    bn_bytes text = {0};
    if (file && !bn_file_read(file, 1 << 16, &text, err)) return false;
    const char *token = file ? g_strstrip((char *)text.data) : getenv(BN_TOKEN_VARIABLE);
    if (file && g_str_has_prefix(token, "\xef\xbb\xbf")) token += 3; /* A byte order mark. */
    session->client = bn_client_create(session->config.server, token);
    free(text.data);

    /* The first interrupt lets the session tidy up, and a second ends it at once. */
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    json_auto_t *workspaces = bn_client_call(session->client, "GET", "workspaces", NULL, err);
    if (!workspaces && err->kind == BN_ERR_UNKNOWN_CALLER)
        bn_error_set(err, "%s wants its token: give it in " BN_TOKEN_VARIABLE " or --token-file",
                     session->config.server);
    return workspaces != NULL;
}

bn_session *bn_session_open(const bn_session_config *config, bn_error *err) {
    char *scratch = bn_format("%s/bounce-XXXXXX", g_get_tmp_dir());
    if (!mkdtemp(scratch)) {
        bn_error_set(err, "create %s: %s", scratch, strerror(errno));
        free(scratch);
        return NULL;
    }
    bn_session *session = bn_alloc(1, sizeof *session);
    *session = (bn_session){*config, bn_now_s(), scratch, .names = json_array(),
                            .borrowed = g_ptr_array_new_with_free_func(free)};
    bool shares_gateway = config->server || config->stored;
    if ((config->server ? connect_to_server(session, err) : start_services(session, err)) &&
        (!shares_gateway || enter_workspace(session, err)) && apply_edits(session, err))
        return session;
    bn_session_close(session);
    return NULL;
}

void bn_session_close(bn_session *session) {
    if (!session) return;
    if (session->client) bn_session_leave_scene(session);
    bn_client_destroy(session->client);
    bn_supervisor_stop(session->supervisor);
    bn_path_remove(session->scratch);
    free(session->scratch);
    free(session->data);
    json_decref(session->names);
    g_ptr_array_unref(session->borrowed);
    free(session);
}
