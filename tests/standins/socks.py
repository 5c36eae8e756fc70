"""A SOCKS5 proxy on loopback that relays only to loopback."""

import selectors
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class _Relay(BaseRequestHandler):
    def handle(self):
        client = self.request
        client.recv(256)
        client.sendall(b"\5\0")
        port = int.from_bytes(client.recv(512)[-2:])
        self.server.connections += 1
        with socket.create_connection(("127.0.0.1", port)) as target, suppress(ConnectionError):
            client.sendall(b"\5\0\0\1" + bytes(6))
            waiting = selectors.DefaultSelector()
            for each in (client, target):
                waiting.register(each, selectors.EVENT_READ)
            while True:
                for ready in (key.fileobj for key, _ in waiting.select()):
                    if not (data := ready.recv(65536)):
                        return
                    (target if ready is client else client).sendall(data)


@contextmanager
def socks_proxy():
    with ThreadingTCPServer(("127.0.0.1", 0), _Relay) as proxy:
        proxy.daemon_threads, proxy.connections = True, 0
        proxy.url = f"socks5://127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
