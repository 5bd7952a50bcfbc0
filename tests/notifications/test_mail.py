import ssl

import pytest
from aiosmtpd.smtp import AuthResult

from herdline.domain.errors import InvalidError, UnavailableError
from herdline.runtime.mail import send_mail
from herdline.runtime.settings import Settings, load_settings
from tests.api.certificates import self_signed
from tests.mail_server import mail_server


def test_users_text_stays_text_in_a_mail():
    subject = "Zoé\r\nBcc: other@farm.test =?utf-8?q?=0D=0ACc:_x@farm.test?="
    text = "<b>39,5 °C</b>\n.\nRCPT TO:<other@farm.test>\n"
    with mail_server() as mailbox:
        send_mail(Settings(**mailbox.settings), " ann@farm.test", subject, text)
        for address in ("ann@farm.test, bo@farm.test", "ann@farm.test\nBcc: bo@farm.test", "Ann <a@b>", ""):
            with pytest.raises(InvalidError):
                send_mail(Settings(**mailbox.settings), address, "", "")
    (mail,) = mailbox.take()
    assert (mail.recipients, mail["Bcc"], mail["Cc"]) == (["ann@farm.test"], None, None)
    assert mail["Subject"].startswith("Zoé Bcc: other@farm.test")
    assert (mail.get_content_type(), mail.text) == ("text/plain", text)


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_a_password_goes_only_over_tls_to_a_trusted_server(tmp_path, monkeypatch):
    def send(mailbox, password="p%2Fw"):
        url = f"smtp://herd:{password}@127.0.0.1:{mailbox.port}"
        send_mail(Settings(**mailbox.settings | {"smtp_url": url}), "ann@farm.test", "Hello", "")

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"herd", b"p/w"), handled=False)

    certificate, key = self_signed(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with mail_server() as plain, pytest.raises(UnavailableError, match="STARTTLS"):
        send(plain)
    with mail_server(tls_context=tls, authenticator=check, auth_required=True) as mailbox:
        with pytest.raises(UnavailableError, match="certificate"):
            send(mailbox)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(UnavailableError, match="refused the login"):
            send(mailbox, "wrong")
        send(mailbox)
    assert len(mailbox.take()) == 1


def test_mail_settings_are_checked_without_quoting_the_password():
    with pytest.raises(InvalidError, match="HERDLINE_MAIL_FROM"):
        load_settings(smtp_url="smtp://mail.test")
    with pytest.raises(InvalidError, match="HERDLINE_SMTP_URL") as refusal:
        load_settings(smtp_url="smtp://herd:hun/ter2@mail.test", mail_from="a@farm.test")
    assert "hun" not in str(refusal.value)
