"""Real mail servers on loopback: Dovecot for IMAP, aiosmtpd for SMTP."""

import asyncio
import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager
from email import message_from_bytes, policy
from pathlib import Path
from tempfile import TemporaryDirectory

import trustme
from aiosmtpd.smtp import SMTP, AuthResult
from imapclient import IMAPClient

DOVECOT = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
HOST = "127.0.0.1"
PASSWORD = "abcd efgh ijkl"

_CONFIG = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{home}/server.pem
ssl_key = <{home}/server.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_failure_delay = 0
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = passwd-file
  args = username_format=everyone {home}/passwords
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={home}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


class Dovecot:
    """Every user exists, with an empty mailbox. It never runs as root."""

    def __init__(self, home):
        self.home, self.port, self.tls_port = home, free_port(), free_port()
        self.ca_file = home / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
        (home / "passwords").write_text(f"everyone:{{PLAIN}}{PASSWORD}\n")

        user = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        self._as_user = {} if os.geteuid() else {"user": user.pw_uid, "group": user.pw_gid}
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        (home / "dovecot.conf").write_text(_CONFIG.format(**vars(self), **names))
        for path in (home, *home.iterdir()):
            os.chown(path, user.pw_uid, -1)

    @classmethod
    @contextmanager
    def running(cls):
        with TemporaryDirectory(prefix="dovecot-", ignore_cleanup_errors=True) as home:
            dovecot = cls(Path(home))
            command = [DOVECOT, "-F", "-c", dovecot.home / "dovecot.conf"]
            with subprocess.Popen(command, **dovecot._as_user) as process:
                try:
                    dovecot._wait_until_listening(process)
                    yield dovecot
                finally:
                    process.terminate()

    @contextmanager
    def inbox_of(self, user):
        with IMAPClient(HOST, self.port, ssl=False, timeout=30) as client:
            client.login(user, PASSWORD)
            client.select_folder("INBOX")
            yield client

    def server_tls(self):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self.home / "server.pem")
        return context

    def _wait_until_listening(self, process):
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.port)) == 0:
                    return
            time.sleep(0.02)
        raise RuntimeError(f"Dovecot left with status {process.returncode}")


class Listener:
    """A server that can be stopped, with its connections, and started again on the same port."""

    port = 0

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        self.stop()

    async def start(self):
        self._transports = []
        self._server = await self._listen()
        self.port = self._server.sockets[0].getsockname()[1]

    def stop(self):
        self._server.close()
        for transport in self._transports:
            transport.abort()


class Relay(Listener):
    """Stands between a client and a server, and counts what the server sends."""

    def __init__(self, server_port):
        self._server_port, self.bytes_down = server_port, 0

    async def _listen(self):
        return await asyncio.start_server(self._relay, HOST, self.port)

    async def _relay(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection(HOST, self._server_port)
        self._transports += [to_client.transport, to_server.transport]

        async def copy(reader, writer):
            while data := await reader.read(65536):
                self.bytes_down += len(data) * (reader is from_server)
                writer.write(data)
            writer.close()

        both = copy(from_client, to_server), copy(from_server, to_client)
        await asyncio.gather(*both, return_exceptions=True)


class Smtp(Listener):
    """Demands STARTTLS and a password, and keeps what it is sent.

    `responses` are played in turn to the next mails: a status line that declines one, or a
    coroutine function that is called with the connection once the mail has been kept.
    """

    def __init__(self, tls):
        self._tls = tls
        self.mails, self.responses = [], []

    async def _listen(self):
        def session():
            return SMTP(
                self,
                hostname="smtp.example.com",
                tls_context=self._tls,
                require_starttls=True,
                auth_required=True,
                authenticator=self._authenticate,
            )

        return await asyncio.get_running_loop().create_server(session, HOST, self.port)

    def _authenticate(self, server, session, envelope, mechanism, login):
        self._transports.append(server.transport)
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        response = self.responses.pop(0) if self.responses else None
        if isinstance(response, str):
            return response
        mail = message_from_bytes(envelope.content.replace(b"\r\n", b"\n"), policy=policy.default)
        mail.delivered_to = envelope.rcpt_tos
        self.mails.append(mail)
        if response:
            await response(server.transport)
        return "250 OK"
