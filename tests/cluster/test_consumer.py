from contextlib import closing

import pytest

from herdline.broker import consumer, topics
from herdline.domain.farm import Farm
from tests.cluster.client import eventually

pytestmark = pytest.mark.cluster


def test_a_busy_consumer_with_short_polls_takes_on_each_new_farm(servers, monkeypatch):
    monkeypatch.setattr(consumer, "GROUP", "short-polls")
    farms = [Farm(0, "short-polls", f"farm-{number}", "UTC") for number in range(3)]
    with closing(consumer.Consumer(servers.settings)) as client:

        def owned():
            client.poll(0.001)
            return {part.topic for part in client.leases()}

        try:
            for farm in farms:
                topics.create(servers.settings, farm)
                eventually(lambda farm=farm: topics.input_topic(farm) in owned(), 30)
        finally:
            topics.delete(servers.settings, [topics.input_topic(farm) for farm in farms])
