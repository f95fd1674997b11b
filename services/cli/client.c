#include "services/cli/client.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

enum { FIRST_ERROR_STATUS = 400 };

struct bn_client {
    CURL *curl;
    uint16_t port;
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

bn_client *bn_client_create(uint16_t port, const char *token) {
    bn_client *client = bn_alloc(1, sizeof *client);
    client->port = port;
    client->curl = curl_easy_init();
    curl_easy_setopt(client->curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(client->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(client->curl, CURLOPT_XOAUTH2_BEARER, token);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, client);
    return client;
}

void bn_client_destroy(bn_client *client) {
    if (!client) return;
    curl_easy_cleanup(client->curl);
    free(client->answer.data);
    free(client);
}

static json_t *parse_answer(const bn_client *client) {
    return json_loadb((const char *)client->answer.data, client->answer.size, 0, NULL);
}

bool bn_client_send(bn_client *client, const char *method, const char *route, bn_bytes body,
                    bn_error *err) {
    char *url = bn_format("http://127.0.0.1:%u/api/v1/%s", client->port, route);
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
    if (failure) return bn_fail(err, "ask the gateway: %s", curl_easy_strerror(failure));

    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status < FIRST_ERROR_STATUS) return true;
    json_auto_t *refusal = parse_answer(client);
    const char *cause = json_string_value(json_object_get(refusal, "error"));
    return bn_fail(err, "%s", cause ? cause : "the gateway refused, and gave no cause");
}

json_t *bn_client_call(bn_client *client, const char *method, const char *route, const json_t *body,
                       bn_error *err) {
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    bn_bytes bytes = {(uint8_t *)text, text ? strlen(text) : 0};
    bool ok = bn_client_send(client, method, route, bytes, err);
    free(text);
    json_t *answer = ok ? parse_answer(client) : NULL;
    if (ok && !answer) bn_error_set(err, "the gateway's answer to %s is not JSON", route);
    return answer;
}

bool bn_client_download(bn_client *client, const char *route, bn_bytes *out, bn_error *err) {
    if (!bn_client_send(client, "GET", route, (bn_bytes){0}, err)) return false;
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
