#include "services/cli/client.h"

#include <curl/curl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

enum { CONNECT_TIMEOUT_S = 15 };

static const size_t MAX_FILE_BYTES = (size_t)1 << 34;

struct bn_client {
    CURL *curl;
    char *url, *prefix; /* Neither ends in a slash. */
    bn_bytes answer;
    size_t capacity;
};

static size_t collect(char *piece, size_t one, size_t size, void *context) {
    bn_client *client = context;
    bn_bytes *answer = &client->answer;
    answer->data = bn_reserve(answer->data, &client->capacity, answer->size + size, 1);
    memcpy(answer->data + answer->size, piece, size);
    answer->size += size;
    return size;
}

bn_client *bn_client_create(const char *url, const char *token) {
    bn_client *client = bn_alloc(1, sizeof *client);
    size_t length = strcspn(url, "?#");
    while (length > 0 && url[length - 1] == '/') length--;
    client->url = bn_format("%.*s", (int)length, url);
    bn_client_set_workspace(client, NULL);
    client->curl = curl_easy_init();
    if (g_str_has_prefix(url, "http://127.0.0.1:"))
        curl_easy_setopt(client->curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(client->curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(client->curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    if (token && *token) curl_easy_setopt(client->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(client->curl, CURLOPT_XOAUTH2_BEARER, token);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, client);
    return client;
}

void bn_client_destroy(bn_client *client) {
    if (!client) return;
    curl_easy_cleanup(client->curl);
    free(client->answer.data);
    free(client->url);
    free(client->prefix);
    free(client);
}

void bn_client_set_workspace(bn_client *client, const char *name) {
    free(client->prefix);
    client->prefix = name ? bn_client_route(client, "/w", name) : bn_strdup("");
}

static json_t *parse_answer(const bn_client *client) {
    return json_loadb((const char *)client->answer.data, client->answer.size, 0, NULL);
}

static bn_error_kind kind_of(long status) {
    if (status == 401) return BN_ERR_UNKNOWN_CALLER;
    return status >= 502 && status <= 504 ? BN_ERR_UNAVAILABLE : BN_ERR_INVALID;
}

static bool send_request(bn_client *client, const char *method, const char *route, bn_bytes body,
                         bn_error *err) {
    char *url = bn_format("%s%s/api/v1/%s", client->url, client->prefix, route);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    if (body.data) {
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body.data);
    }
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, method);
    client->answer.size = 0;
    CURLcode failure = curl_easy_perform(client->curl);
    if (failure)
        return bn_refuse(err, BN_ERR_UNAVAILABLE, "ask %s: %s", client->url,
                         curl_easy_strerror(failure));

    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) return true;
    json_auto_t *refusal = parse_answer(client);
    const char *cause = json_string_value(json_object_get(refusal, "error"));
    if (cause) return bn_refuse(err, kind_of(status), "%s", cause);
    return bn_refuse(err, kind_of(status), "%s answered %ld, and not as Bounce does", client->url,
                     status);
}

static json_t *exchange(bn_client *client, const char *method, const char *route, bn_bytes body,
                        bn_error *err) {
    if (!send_request(client, method, route, body, err)) return NULL;
    json_t *answer = parse_answer(client);
    if (!answer) bn_error_set(err, "%s does not answer as Bounce does", client->url);
    return answer;
}

json_t *bn_client_call(bn_client *client, const char *method, const char *route, const json_t *body,
                       bn_error *err) {
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    bn_bytes bytes = {(uint8_t *)text, text ? strlen(text) : 0};
    json_t *answer = exchange(client, method, route, bytes, err);
    free(text);
    return answer;
}

json_t *bn_client_put_file(bn_client *client, const char *route, const char *path, bn_error *err) {
    bn_bytes file;
    if (!bn_file_read(path, MAX_FILE_BYTES, &file, err)) return NULL;
    json_t *answer = exchange(client, "PUT", route, file, err);
    if (!answer) bn_error_prefix(err, "%s", path);
    free(file.data);
    return answer;
}

bool bn_client_download(bn_client *client, const char *route, bn_bytes *out, bn_error *err) {
    if (!send_request(client, "GET", route, (bn_bytes){0}, err)) return false;
    *out = client->answer;
    client->answer = (bn_bytes){0};
    client->capacity = 0;
    return true;
}

char *bn_client_route(bn_client *client, const char *collection, const char *name) {
    char *escaped = curl_easy_escape(client->curl, name, 0);
    char *route = bn_format("%s/%s", collection, escaped);
    curl_free(escaped);
    return route;
}
