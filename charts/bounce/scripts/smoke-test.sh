#!/bin/sh
# What `helm test` runs: the Service at BOUNCE_URL is locked, has its workers and makes a picture.
set -eu

# The token goes through standard input, and so stays off the command line.
get() {
    printf 'Authorization: Bearer %s' "$BOUNCE_TOKEN" |
        curl --silent --show-error --fail --max-time 20 --header @- "$BOUNCE_URL/api/v1/$1"
}

refuses_strangers() {
    [ "$(curl --silent --max-time 20 --output /dev/null --write-out '%{http_code}' \
        "$BOUNCE_URL/api/v1/status")" = 401 ]
}

has_workers() {
    get workers | grep -E '"connected": *[1-9]|"requested": *0|"parked": *true'
}

makes_a_picture() { get image.png >/dev/null; }

for check in refuses_strangers has_workers makes_a_picture; do
    deadline=$(($(date +%s) + 60))
    until $check; do
        [ "$(date +%s)" -lt $deadline ] || { echo "failed: $check" && exit 1; }
        sleep 1
    done
    echo "passed: $check"
done
