/* session.h: a gateway that shows a command's scene. It is either started for the command, with
 * its renderers, or an installation that runs already and is left as it was found.
 * Threads: the main thread only, before any other is started. */
#pragma once

#include "services/cli/client.h"
#include "services/cli/supervisor.h"

/* The session keeps the strings, of which all but the scene may be NULL. */
typedef struct {
    bn_supervisor_config supervisor; /* With the scene, and the data folder if it is `stored`. */
    const char *server;              /* The URL of a running installation. */
    bool stored;                     /* The scene is one of the library's, and not a file. */
    const char *edits, *environment; /* As --edits and --env give them. */
} bn_session_config;

typedef struct bn_session bn_session;

/* Returns once the scene is on show, with its edits and environment. An error without words has
 * been logged already. */
bn_session *bn_session_open(const bn_session_config *config, bn_error *err);
void bn_session_close(bn_session *session); /* Accepts NULL. */

bn_client *bn_session_client(const bn_session *session);
/* NULL with a server. */
const bn_supervisor *bn_session_supervisor(const bn_session *session);

/* Puts a file into a collection of the library, such as "environments", until the session ends.
 * Returns the name that it got there, which the session keeps. */
const char *bn_session_upload(bn_session *session, const char *collection, const char *path,
                              bn_error *err);
/* Gives back the workspace and the uploads early, once work that no longer needs them is queued. */
void bn_session_leave_scene(bn_session *session);
/* Polls the route, showing its progress, and returns its answer once its `state` is "done". */
json_t *bn_session_await(bn_session *session, const char *route, bn_error *err);
