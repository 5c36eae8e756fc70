"""A loopback HTTP server around one function, from a `Request` to a `Response`."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """The body is bytes, JSON data, or an iterator of bytes that are sent as they come."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Either side may hang up: a handler does so by raising ConnectionError.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        if self.server.stopped:  # A connection that was kept alive ends with its server.
            raise ConnectionAbortedError
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.respond(Request(self.command, self.path, self.headers, body))
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        if isinstance(response.body, Iterator):
            self._send_chunks(response.body)
        else:
            self._send_whole(response.body)

    do_GET = do_POST

    def _send_whole(self, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _send_chunks(self, chunks):
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 2048
    stopped = False


@contextmanager
def serving(respond):
    """Yields the server's address. Each connection has a thread, so `respond` may sleep."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.respond = respond
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.stopped = True
            server.shutdown()
