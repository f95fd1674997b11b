#!/bin/sh
# keep-replicas pre-rollback|post-rollback DEPLOYMENT CONFIGURED_REPLICAS
# A rollback applies an old manifest, with the replica count of its day. This notes the running
# count before, and puts it back after, unless the rollback changes indirect.replicas itself.
set -eu
phase=$1 name=$2 configured=$3
account=/var/run/secrets/kubernetes.io/serviceaccount
note=bounce/replicas-before-rollback

api() {
    printf 'Authorization: Bearer %s' "$(cat $account/token)" |
        curl --silent --show-error --fail --max-time 20 --cacert $account/ca.crt --header @- "$@" \
            "https://kubernetes.default.svc/apis/apps/v1/namespaces/$(cat $account/namespace)/deployments/$name?pretty=true"
}

patch() {
    api --request PATCH --header 'Content-Type: application/merge-patch+json' --data "$1" >/dev/null
}

# The first number that the Deployment holds under a key.
number() { printf '%s\n' "$deployment" | sed -n "s|^ *\"$1\": \"\\?\\([0-9]\\+\\).*|\\1|p" | head -n 1; }

# A rollback may be the way out of a broken release, so it goes ahead whatever happens here.
deployment=$(api) || exit 0
if [ "$phase" = pre-rollback ]; then
    count=$(number replicas) parked=$(number bounce/parked-replicas)
    [ "$count" != 0 ] || count=${parked:-0}
    [ "$(number bounce/configured-replicas)" = "$configured" ] || count=$configured
    patch "{\"metadata\": {\"annotations\": {\"$note\": \"$count\"}}}" || exit 0
else
    patch "{\"metadata\": {\"annotations\": {\"$note\": null}}, \"spec\": {\"replicas\": $(number $note)}}" || exit 0
fi
