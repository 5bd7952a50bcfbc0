"""Where the gateway listens, TLS, and stopping."""

from contextlib import ExitStack
from dataclasses import replace

import httpx
import psutil
import pytest

from herdline.domain.errors import InvalidError
from herdline.gateway.main import serving
from herdline.runtime.settings import Settings, load_settings
from tests.api.certificates import self_signed
from tests.api.clients import connect, refused
from tests.api.running import running


def ports_of(addresses):
    return {int(address.rpartition(":")[2]) for address in (addresses.http, addresses.grpc)}


def test_both_servers_listen_on_loopback_alone_by_default(site):
    listening = [c.laddr for c in psutil.net_connections("tcp") if c.status == "LISTEN"]
    bound = {a.port: a.ip.removeprefix("::ffff:") for a in listening if a.port in ports_of(site.addresses)}
    assert list(bound.values()) == ["127.0.0.1"] * 2


@pytest.mark.parametrize("which", ["http", "grpc"])
def test_a_port_in_use_is_never_shared(site, which):
    port = int(getattr(site.addresses, which).rpartition(":")[2])
    settings = site.rig.settings.model_copy(update={f"{which}_port": port})
    with (
        pytest.raises(InvalidError, match="cannot listen"),
        serving(replace(site.rig.service, settings=settings)),
    ):
        pass
    site.rig.service.closing.clear()


def test_with_a_certificate_both_servers_speak_only_tls(tmp_path):
    certificate, key = self_signed(tmp_path)
    with (
        running(tmp_path, certificate, tls_cert_file=certificate, tls_key_file=key) as site,
        ExitStack() as stack,
    ):
        for transport in site.clients:
            api = site.tenant(transport)
            assert api.call("Farms.GetFarm", farm="north").timezone == "UTC"
        plain = connect(stack, replace(site.addresses, http=site.addresses.http.replace("https:", "http:")))
        with refused("UNAVAILABLE"):
            plain["grpc"].with_key(api.key).call("Farms.ListFarms")
        with pytest.raises(httpx.TransportError):
            plain["rest"].with_key(api.key).call("Farms.ListFarms")
    wrong = running(tmp_path, tls_cert_file=certificate, tls_key_file=certificate)
    with pytest.raises(InvalidError, match="PEM certificate and its unencrypted key"), wrong:
        pass


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"tls_cert_file": __file__}, "TLS_KEY_FILE"),
        ({"tls_cert_file": "missing.pem", "tls_key_file": __file__}, "TLS_CERT_FILE"),
        ({"kafka_security_protocol": "SASL_SSL"}, "KAFKA_USERNAME"),
        ({"kafka_username": "herdline", "kafka_password": "secret"}, "KAFKA_USERNAME"),
    ],
)
def test_half_a_security_setting_is_an_error_and_not_plain_text(given, named):
    with pytest.raises(InvalidError, match=f"^HERDLINE_{named}"):
        load_settings(**given)
    assert Settings().tls_cert_file is None


def test_stopping_ends_open_streams_with_a_hint_to_call_again(tmp_path):
    with running(tmp_path) as site:
        streams = [site.tenant(t).call("Alerts.StreamAlerts", farm="north") for t in site.clients]
        site.rig.service.closing.set()
        for stream in streams:
            with refused("UNAVAILABLE", "stopping") as refusal:
                list(stream)
            assert refusal.value.retry_after_s
