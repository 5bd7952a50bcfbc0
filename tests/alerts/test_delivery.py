import threading
from ipaddress import ip_address, ip_network

import pytest
from standardwebhooks import Webhook

from herdline.alerts.addresses import check_address, check_url
from herdline.domain.errors import InvalidError
from herdline.domain.time import SECOND_US
from herdline.runtime.settings import load_settings
from herdline.worker.chores import alert_topic, webhooks
from tests.alerts.receiver import receiving
from tests.rig import Rig
from tests.upkeep.collars import days_pass

NOT_PUBLIC = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 100.100.100.200
    168.63.129.16 192.0.0.192 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fd00:ec2::254 fec0::1 ff02::1 ff0e::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::a00:1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused(address):
    with pytest.raises(InvalidError, match="not public"):
        check_address(ip_address(address), ())


def test_public_addresses_pass_and_so_do_the_networks_that_the_operator_allows(monkeypatch):
    monkeypatch.setenv("HERDLINE_WEBHOOK_ALLOWED_NETWORKS", "10.2.0.0/16, ::1")
    allowed = load_settings().webhook_allowed_networks
    assert allowed == (ip_network("10.2.0.0/16"), ip_network("::1"))
    for address in ("93.184.216.34", "2606:4700::1111", "64:ff9b::5db8:d822", "10.2.3.4", "::1"):
        check_address(ip_address(address), allowed)
    with pytest.raises(InvalidError):
        check_address(ip_address("10.3.0.1"), allowed)


@pytest.mark.parametrize(
    "url",
    [
        *(
            "",
            "ftp://a.example/",
            "https://",
            "https://me:pw@a.example/",
            "http://a.example:99999/",
            "http://a\n",
        ),
        *(
            "http://localhost/",
            "http://a.LOCALHOST./",
            "http://[::1]/",
            "http://10.0.0.1:80/",
            "http://xn--/",
        ),
    ],
)
def test_a_bad_url_is_refused_at_once(url):
    with pytest.raises(InvalidError):
        check_url(url, ())


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


def deliver(rig, after_s=0):
    rig.clock.now_us += after_s * SECOND_US
    webhooks.run(rig.service, threading.Event())


def hooks(yard):
    return yard.farm.call("Alerts.ListWebhooks").webhooks


def test_a_webhook_is_signed_and_retried_with_the_same_id_after_a_restart(yard, receiver):
    hook = yard.farm.call("Alerts.CreateWebhook", url=receiver.url)
    yard.air(co2_ppm=4000)
    receiver.status = 307
    deliver(yard.farm.rig)
    deliver(yard.farm.rig)
    (failure,) = yard.farm.call("Alerts.ListWebhookFailures", id=hook.id).failures
    assert (failure.attempts, failure.error) == (1, "the receiver answered 307")
    assert [(h.waiting, h.secret) for h in hooks(yard)] == [(1, "")]

    receiver.status = 204
    with Rig(
        yard.farm.rig.settings.data_dir, yard.clock.now_us, webhook_allowed_networks="127.0.0.1"
    ) as again:
        deliver(again, 5)
        deliver(again, 600)
    first, second = (Webhook(hook.secret).verify(*post) for post in receiver.posts)
    assert first == second
    assert (first["type"], first["farm"], first["alert"]["title"]) == ("alert.opened", "north", "High CO2")
    assert len({headers["webhook-id"] for _, headers in receiver.posts}) == 1
    assert [(h.waiting, h.last_error, h.HasField("last_delivered")) for h in hooks(yard)] == [(0, "", True)]


def test_an_event_is_given_up_on_visibly_and_can_be_sent_again(yard, receiver):
    hook = yard.farm.call("Alerts.CreateWebhook", url=receiver.url)
    yard.air(co2_ppm=4000)
    receiver.status = 500
    for _ in range(11):
        deliver(yard.farm.rig, 24 * 3600)
    assert (len(receiver.posts), hooks(yard)[0].failed, hooks(yard)[0].waiting) == (9, 1, 0)
    receiver.status = 200
    yard.farm.call("Alerts.RetryWebhook", id=hook.id)
    deliver(yard.farm.rig)
    assert (len(receiver.posts), hooks(yard)[0].failed) == (10, 0)


def test_a_receiver_that_never_answers_times_out_beside_one_that_does(yard, receiver):
    for path in ("/slow", "/quick"):
        yard.farm.call("Alerts.CreateWebhook", url=receiver.url + path)
    yard.air(co2_ppm=4000)
    deliver(yard.farm.rig)
    assert sorted(hook.last_error for hook in hooks(yard)) == ["", "no answer within 0.5 s"]


def test_the_address_is_checked_again_at_each_delivery(yard, receiver):
    yard.farm.call("Alerts.CreateWebhook", url=receiver.url)
    yard.air(co2_ppm=4000)
    with Rig(yard.farm.rig.settings.data_dir, yard.clock.now_us) as strict:
        deliver(strict)
    assert "not public" in hooks(yard)[0].last_error
    assert not receiver.posts


def test_events_are_forgotten_after_thirty_days_unless_a_webhook_still_waits(yard, receiver):
    yard.air(co2_ppm=4000)
    yard.farm.call("Alerts.CreateWebhook", url=receiver.url)
    yard.farm.call("Alerts.UpdateAlert", id=1, state="acknowledged")
    alert_topic.run(yard.farm.rig.service, threading.Event())
    days_pass(yard.farm.rig, 31)
    yard.farm.call("Alerts.UpdateAlert", id=1, state="closed")
    assert [event.type for event in yard.events()] == ["alert.acknowledged", "alert.closed"]
