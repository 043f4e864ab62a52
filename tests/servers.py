"""A local stand-in for a download site."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(files, failures=()):
    """Yields the address and the paths asked for. `failures` answer the first requests: a status, or 'cut'."""
    asked, failures = [], list(failures)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            failure, body = failures.pop(0) if failures else None, files.get(self.path)
            refused = 403 if "python" in self.headers["User-Agent"].lower() else None
            if status := refused or (failure if isinstance(failure, int) else 404 if body is None else None):
                return self.send_error(status)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if failure == "cut" else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()
