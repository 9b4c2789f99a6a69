"""A stand-in for the Hugging Face hub on the loopback. Used as a proxy, it refuses every connection."""

import hashlib
import json
import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.commits = {}  # For each model, its commits' files, from the oldest commit to the newest.
        self.broken = set()  # The models' files that give an error, as (model, file).
        self.requests = []

    def publish(self, name, files):
        commits = self.commits.setdefault(name, {})
        commits[f"{len(commits):040}"] = files

    def environment(self, home, behind_proxy=False):
        """Return the variables of a process that keeps its cache in `home`, and knows no other hub."""
        kept = {k: v for k, v in os.environ.items() if not re.search("^hf_|_proxy$", k, re.IGNORECASE)}
        address = f"127.0.0.1:{self.server_port}"
        proxy = {"HF_ENDPOINT": f"https://{address}", "HTTPS_PROXY": f"http://{address}"}
        return (
            kept
            | {"HF_HOME": str(home), "HF_ENDPOINT": f"http://{address}"}
            | (proxy if behind_proxy else {})
        )


class Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.answer(403)

    def do_GET(self):
        pattern = r"(/api/models)?/([^/]+/[^/?]+)(?:/(revision|resolve|tree)/([^/?]+)/?([^?]*))?"
        is_api, name, verb, revision, file = re.match(pattern, self.path).groups()
        if name not in self.server.commits:
            return self.answer(404, {"X-Error-Code": "RepoNotFound"})
        commit = revision if revision in self.server.commits[name] else max(self.server.commits[name])
        files, headers = self.server.commits[name][commit], {"X-Repo-Commit": commit}
        if is_api and verb != "tree":
            listing = {"id": name, "sha": commit, "siblings": [{"rfilename": path} for path in files]}
            return self.answer(200, body=json.dumps(listing).encode())
        if is_api and not file:
            listing = [{"type": "file", "path": path, "size": len(files[path]), "oid": ""} for path in files]
            return self.answer(200, body=json.dumps(listing).encode())
        if (name, file) in self.server.broken:
            return self.answer(403)
        if file not in files:
            return self.answer(404, headers | {"X-Error-Code": "EntryNotFound"})
        headers["ETag"] = hashlib.sha256(files[file]).hexdigest()
        headers["X-HF-Warning"] = "unauthenticated; Please log in."
        return self.answer(200, headers, files[file])

    do_HEAD = do_GET

    def answer(self, status, headers=None, body=b""):
        self.server.requests.append((self.command, self.path))
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *_):
        pass
