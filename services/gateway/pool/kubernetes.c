#include "services/gateway/pool/kubernetes.h"

#include <curl/curl.h>
#include <glib.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/file.h"
#include "shared/base/memory.h"

#define ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount/"
#define KEPT_ANNOTATION "bounce/parked-replicas"

enum { TIMEOUT_MS = 3000, MAX_ACCOUNT_FILE_BYTES = 1 << 16, HTTP_OK = 200, HTTP_CONFLICT = 409 };

typedef struct {
    char *url, *title;
} resource;

struct bn_kubernetes {
    CURL *curl; /* Keeps its connection between calls. */
    resource deployment, scale;
    resource config_map; /* Its URL is NULL if there is none. */
    bool parking;
    json_t *version_read; /* The resourceVersion of the last read. */
};

typedef struct {
    long status; /* 0 when no answer came. */
    json_t *body;
} answer;

static char *read_account_file(const char *path, bn_error *err) {
    bn_bytes bytes;
    if (!bn_file_read(path, MAX_ACCOUNT_FILE_BYTES, &bytes, err)) return NULL;
    char *text = (char *)bytes.data;
    text[strcspn(text, "\r\n")] = 0;
    return text;
}

static char *server_url(bn_error *err) {
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    if (host && port)
        return bn_format(strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port);
    bn_error_set(err, "--deployment works only in a Kubernetes pod, and "
                      "KUBERNETES_SERVICE_HOST or KUBERNETES_SERVICE_PORT is not set");
    return NULL;
}

bn_kubernetes *bn_kubernetes_open(const char *deployment, const char *config_map, bool parking,
                                  bn_error *err) {
    g_autofree char *server = server_url(err);
    g_autofree char *namespace = server ? read_account_file(ACCOUNT_FOLDER "namespace", err) : NULL;
    if (!namespace) return NULL;
    bn_kubernetes *api = bn_alloc(1, sizeof *api);
    *api = (bn_kubernetes){.curl = curl_easy_init(), .parking = parking};
    api->deployment = (resource){
        bn_format("%s/apis/apps/v1/namespaces/%s/deployments/%s", server, namespace, deployment),
        bn_format("Deployment %s", deployment)};
    api->scale =
        (resource){bn_format("%s/scale", api->deployment.url), bn_strdup(api->deployment.title)};
    if (config_map)
        api->config_map = (resource){
            bn_format("%s/api/v1/namespaces/%s/configmaps/%s", server, namespace, config_map),
            bn_format("ConfigMap %s", config_map)};
    curl_easy_setopt(api->curl, CURLOPT_CAINFO, ACCOUNT_FOLDER "ca.crt");
    curl_easy_setopt(api->curl, CURLOPT_PROXY, ""); /* The token is for the API server alone. */
    curl_easy_setopt(api->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(api->curl, CURLOPT_USERAGENT, "bounce-gateway");
    /* A timeout then closes the connection. HTTP/2 would go on using a dead one. */
    curl_easy_setopt(api->curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(api->curl, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    curl_easy_setopt(api->curl, CURLOPT_NOSIGNAL, 1L);
    return api;
}

static size_t collect(char *data, size_t size, size_t count, void *into) {
    bn_bytes *bytes = into;
    bytes->data = bn_resize(bytes->data, bytes->size + count, 1);
    memcpy(bytes->data + bytes->size, data, count); /* libcurl's `size` is always 1. */
    bytes->size += count;
    return count;
}

/* A GET, or a PATCH if there is one. The caller releases the body. Any status but 200 sets *err. */
static answer exchange(bn_kubernetes *api, const resource *target, const char *patch,
                       bn_error *err) {
    /* The kubelet replaces the token as it ages. */
    char *token = read_account_file(ACCOUNT_FOLDER "token", err);
    if (!token) return (answer){0};
    bn_bytes received = {0};
    struct curl_slist *headers =
        curl_slist_append(NULL, "Content-Type: application/merge-patch+json");
    curl_easy_setopt(api->curl, CURLOPT_URL, target->url);
    curl_easy_setopt(api->curl, CURLOPT_XOAUTH2_BEARER, token);
    curl_easy_setopt(api->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(api->curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(api->curl, CURLOPT_WRITEDATA, &received);
    curl_easy_setopt(api->curl, CURLOPT_CUSTOMREQUEST, patch ? "PATCH" : "GET");
    curl_easy_setopt(api->curl, CURLOPT_HTTPGET, 1L);
    if (patch) curl_easy_setopt(api->curl, CURLOPT_POSTFIELDS, patch);

    answer got = {0};
    CURLcode code = curl_easy_perform(api->curl);
    if (code == CURLE_OK) {
        curl_easy_getinfo(api->curl, CURLINFO_RESPONSE_CODE, &got.status);
        got.body = json_loadb((char *)received.data, received.size, 0, NULL);
    }
    if (got.status != HTTP_OK) {
        const char *cause =
            code == CURLE_OK ? "an answer that gives no reason" : curl_easy_strerror(code);
        json_unpack(got.body, "{s:s}", "message", &cause);
        bn_error_set(err, "ask Kubernetes to %s %s: %s", patch ? "change" : "show", target->title,
                     cause);
    }
    curl_slist_free_all(headers);
    free(received.data);
    free(token);
    return got;
}

/* Takes `patch` over, and returns the status. */
static long send_patch(bn_kubernetes *api, const resource *target, json_t *patch, bn_error *err) {
    g_autofree char *text = json_dumps(patch, JSON_COMPACT);
    answer got = exchange(api, target, text, err);
    json_decref(got.body);
    json_decref(patch);
    return got.status;
}

/* Annotations and ConfigMaps hold numbers as text. */
static bool parse_count(const json_t *text, uint32_t *out) {
    guint64 count = 0;
    bool ok = json_is_string(text) &&
              g_ascii_string_to_unsigned(json_string_value(text), 10, 0, INT32_MAX, &count, NULL);
    *out = (uint32_t)count;
    return ok;
}

static uint32_t kept_count(const json_t *metadata) {
    uint32_t count;
    parse_count(json_object_get(json_object_get(metadata, "annotations"), KEPT_ANNOTATION), &count);
    return count;
}

static const resource *replicas_resource(const bn_kubernetes *api) {
    return api->parking ? &api->deployment : &api->scale;
}

bool bn_kubernetes_read(bn_kubernetes *api, bn_replicas *out, bn_error *err) {
    answer got = exchange(api, replicas_resource(api), NULL, err);
    if (got.status == HTTP_OK) {
        const json_t *metadata = json_object_get(got.body, "metadata");
        /* A scale leaves out a count of 0, which is also how jansson reads a missing one. */
        const json_t *count = json_object_get(json_object_get(got.body, "spec"), "replicas");
        *out = (bn_replicas){(uint32_t)json_integer_value(count), kept_count(metadata)};
        json_decref(api->version_read);
        api->version_read = json_incref(json_object_get(metadata, "resourceVersion"));
    }
    json_decref(got.body);
    return got.status == HTTP_OK;
}

/* Count and annotation change in one request, so no crash can come between them. */
static long patch_replicas(bn_kubernetes *api, bn_replicas replicas, json_t *version,
                           bn_error *err) {
    json_t *annotations = NULL;
    if (api->parking) {
        json_t *kept = replicas.kept ? json_sprintf("%u", replicas.kept) : json_null();
        annotations = json_pack("{s:o}", KEPT_ANNOTATION, kept);
    }
    json_t *patch =
        json_pack("{s:{s:O*, s:o*}, s:{s:i}}", "metadata", "resourceVersion", version,
                  "annotations", annotations, "spec", "replicas", (int)replicas.running);
    return send_patch(api, replicas_resource(api), patch, err);
}

bool bn_kubernetes_write(bn_kubernetes *api, bn_replicas replicas, bn_error *err) {
    return patch_replicas(api, replicas, NULL, err) == HTTP_OK;
}

bool bn_kubernetes_write_if_unchanged(bn_kubernetes *api, bn_replicas replicas, bn_error *err) {
    long status = patch_replicas(api, replicas, api->version_read, err);
    return status == HTTP_OK || status == HTTP_CONFLICT;
}

bool bn_kubernetes_scale(bn_kubernetes *api, uint32_t running, bn_error *err) {
    json_t *patch = json_pack("{s:{s:i}}", "spec", "replicas", (int)running);
    return send_patch(api, &api->scale, patch, err) == HTTP_OK;
}

/* Scaling comes first: after a crash in between it is repeated, and never lost. */
static bool apply(bn_kubernetes *api, const json_t *count, json_t *configured, bn_error *err) {
    bn_replicas replicas = {0};
    if (parse_count(count, &replicas.running) && !bn_kubernetes_write(api, replicas, err))
        return false;
    json_t *patch = json_pack("{s:{s:O}}", "data", "applied", configured);
    return send_patch(api, &api->config_map, patch, err) == HTTP_OK;
}

bool bn_kubernetes_apply_configured(bn_kubernetes *api, bn_error *err) {
    if (!api->config_map.url) return true;
    answer got = exchange(api, &api->config_map, NULL, err);
    const json_t *data = json_object_get(got.body, "data");
    json_t *configured = json_object_get(data, "configured");
    const json_t *applied = json_object_get(data, "applied");
    bool ok = got.status == HTTP_OK;
    if (ok && configured && !json_equal(configured, applied))
        ok = apply(api, applied ? configured : json_object_get(data, "initial"), configured, err);
    json_decref(got.body);
    return ok;
}

static void clear_resource(resource *target) {
    free(target->url);
    free(target->title);
}

void bn_kubernetes_close(bn_kubernetes *api) {
    if (!api) return;
    curl_easy_cleanup(api->curl);
    json_decref(api->version_read);
    clear_resource(&api->deployment);
    clear_resource(&api->scale);
    clear_resource(&api->config_map);
    free(api);
}
