"""Receivers of messages, on the loopback address."""

import email
import email.policy
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

PATIENCE_SECONDS = 120


def eventually(condition):
    """Return what `condition` gives, once that is true."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return found


class Webhook:
    """Keeps each message as its title and body. While `is_down` it refuses them."""

    def __init__(self):
        self.messages, self.is_down = [], False
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if not hook.is_down:
                    hook.messages.append(f"{sent['title']}\n{sent['message']}")
                self.send_response(503 if hook.is_down else 200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"json://duty:s3cr3t@127.0.0.1:{self._server.server_port}/t0ken"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class MailServer:
    """An SMTP server that can be stopped and started on the same port. It turns away the mailboxes in `refused`."""

    def __init__(self):
        self.mails, self.refused, self._controller = [], set(), None
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self.port = unused.getsockname()[1]
        self.address = f"mailto://127.0.0.1:{self.port}?from=plant@example.org&to=duty@example.org"
        self.start()

    def start(self):
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=PATIENCE_SECONDS)
        self._controller.start()

    def close(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    async def handle_RCPT(self, _server, _session, envelope, mailbox, _options):
        if mailbox in self.refused:
            return "452 The mailbox is full"
        envelope.rcpt_tos.append(mailbox)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


class FrozenMailServer:
    """Accepts each connection, and then says nothing until it is closed."""

    def __init__(self):
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.address = f"mailto://127.0.0.1:{self._socket.getsockname()[1]}?from=plant@example.org&to=duty@example.org"

    def close(self):
        self._socket.close()
