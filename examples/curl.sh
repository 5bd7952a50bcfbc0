#!/bin/sh
# Make a farm, send it two weighings and read them back.
#   API=http://127.0.0.1:8080 KEY=$(herdline key create) sh examples/curl.sh
set -eu

call() {
    path=$1
    shift
    curl --silent --show-error --fail-with-body --header "Authorization: Bearer $KEY" "$API$path" "$@"
    echo
}

call /v1/farms --data '{"name": "meadow", "timezone": "Europe/Rome"}'

# The second weighing is refused, with its reason. The first is stored.
call /v1/farms/meadow/readings --data '{"weights": [
    {"animal": "bella", "time": "2026-03-02T07:30:00+01:00", "weight_kg": 612},
    {"animal": "daisy", "time": "2026-03-02T07:31:00+01:00", "weight_kg": -4}
]}'

call '/v1/farms/meadow/readings/weights?subjects=bella'
call '/v1/farms/meadow/features/animal_daily/history?features=weight_kg&bucket=week'
