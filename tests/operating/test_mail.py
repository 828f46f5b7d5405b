"""Mail over TLS, to a server of the test's own."""

import ssl

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from annotator.domain.errors import WorkFailed
from annotator.domain.online.settings import Smtp
from annotator.outbound.mail import send_mail
from tests.support.server import free_port


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_the_password_goes_only_to_a_server_whose_certificate_is_trusted(security, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    logins, recipients = [], []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            recipients.extend(envelope.rcpt_tos)
            return "250 OK"

    def log_in(server, session, envelope, mechanism, given):
        logins.append(tuple(given))
        return AuthResult(success=True)

    # aiosmtpd counts only STARTTLS as TLS.
    how = {"tls_context": context} if security == "starttls" else {"ssl_context": context, "auth_require_tls": False}
    server = Controller(Handler(), "127.0.0.1", free_port(), authenticator=log_in, ready_timeout=30, **how)
    server.start()
    smtp = Smtp(
        host="127.0.0.1", port=server.port, sender="a@example.org", security=security, username="u", password="secret"
    )
    try:
        with pytest.raises(WorkFailed, match="certificate"):
            send_mail(smtp, "b@example.org", "Low score", {}, "", "<1@annotator>")
        assert logins == []
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        send_mail(smtp, "b@example.org", "Low score", {}, "", "<1@annotator>")
    finally:
        server.stop()
    assert (logins, recipients) == ([(b"u", b"secret")], ["b@example.org"])
