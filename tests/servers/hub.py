"""A loopback server with the part of the Hub's API that huggingface_hub needs for dataset repositories."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_made_up_for_loopback"
LARGE = 30_000  # Bytes from which a file goes through LFS.
PART = 64_000  # And from which it is sent in parts.
REPO = r"([^/]+/[^/]+)"


class Refusal(Exception):
    """A status and the Hub's error code."""


@dataclass
class Repo:
    commits: dict = field(default_factory=dict)  # Each is a dict from path to bytes.
    refs: dict = field(default_factory=dict)

    def commit(self, files):
        sha = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[sha], self.refs["main"] = files, sha
        return sha

    def at(self, revision):
        sha = self.refs.get(revision, revision)
        if sha not in self.commits:
            raise Refusal(404, "RevisionNotFound")
        return sha, self.commits[sha]


def oid(data):
    """LFS's name for a large file, and git's for a small one."""
    if len(data) >= LARGE:
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(urlsplit(self.path).path)
        try:
            status, reply, headers = 200, *self.server.serve(self.command, path, body, self.headers)
        except Refusal as refusal:
            status, code = refusal.args
            reply, headers = {"error": code}, {"X-Error-Code": code}
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(data)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, *args):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.clear()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def clear(self):
        self.repos, self.objects, self.parts, self.requests = {}, {}, {}, []
        self.failing = None  # A part of the paths that get a 400.

    def stop(self):
        self.shutdown()
        self.server_close()

    def serve(self, method, path, body, headers):
        self.requests.append((method, path))
        if self.failing and self.failing in path:
            raise Refusal(400, "Planted")
        if (
            method == "POST"
            and not path.startswith("/lfs/")
            and headers["Authorization"] != f"Bearer {TOKEN}"
        ):
            raise Refusal(403, "Forbidden")
        for pattern, route in {
            "/api/repos/create": self.create,
            "/api/validate-yaml": lambda body: {},
            f"/api/datasets/{REPO}/revision/(.+)": self.revision,
            f"/api/datasets/{REPO}/tree/(.+)": self.tree,
            f"/api/datasets/{REPO}/preupload/main": self.preupload,
            f"/api/datasets/{REPO}/commit/main": self.commit,
            f"/api/datasets/{REPO}/tag/(.+)": self.tag,
            f"/datasets/{REPO}.git/info/lfs/objects/batch": self.batch,
            f"/datasets/{REPO}/resolve/([^/]+)/(.+)": self.resolve,
            r"/lfs/(\w+)(?:/(\w+))?": self.store,
        }.items():
            if match := re.fullmatch(pattern, path):
                reply = route(body, *match.groups())
                return reply if isinstance(reply, tuple) else (reply, {})
        raise Refusal(404, "NoRoute")

    def repo(self, name):
        if name not in self.repos:
            raise Refusal(404, "RepoNotFound")
        return self.repos[name]

    def add(self, name, files):
        self.repos[name] = Repo()
        self.repos[name].commit(files)
        return self.repos[name]

    def create(self, body):
        name = "{organization}/{name}".format(**json.loads(body))
        url = {"url": f"{self.url}/datasets/{name}"}
        if name not in self.repos:
            self.add(name, {".gitattributes": b"*.parquet filter=lfs\n"})
        return url

    def revision(self, body, name, revision):
        return {"id": name, "sha": self.repo(name).at(revision)[0]}

    def tree(self, body, name, revision):
        files = self.repo(name).at(revision)[1]
        return [{"type": "file", "path": p, "size": len(data), "oid": oid(data)} for p, data in files.items()]

    def preupload(self, body, name):
        there = self.repo(name).at("main")[1]
        return {
            "files": [
                {"path": file["path"], "uploadMode": "lfs" if file["size"] >= LARGE else "regular"}
                | {"shouldIgnore": False, "oid": oid(there[file["path"]]) if file["path"] in there else None}
                for file in json.loads(body)["files"]
            ]
        }

    def batch(self, body, name):
        objects = json.loads(body)["objects"]
        for each in (each for each in objects if each["oid"] not in self.objects):
            href = f"{self.url}/lfs/{each['oid']}"
            each["actions"] = {"upload": {"href": href}}
            if each["size"] > PART:
                parts = {str(n + 1): f"{href}/{n + 1}" for n in range(-(-each["size"] // PART))}
                each["actions"]["upload"] = {"href": f"{href}/done", "header": {"chunk_size": PART, **parts}}
        return {"objects": objects}

    def store(self, body, digest, part):
        if part == "done":
            body = b"".join(data for _, data in sorted(self.parts[digest].items()))
        elif part:
            self.parts.setdefault(digest, {})[int(part)] = body
            return {}, {"ETag": part}
        if oid(body) != digest:
            raise Refusal(400, "WrongContent")
        self.objects[digest] = body
        return {}

    def commit(self, body, name):
        head, files = self.repo(name).at("main")
        files = dict(files)
        for line in map(json.loads, body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "header" and value.get("parentCommit", head) != head:
                raise Refusal(412, "Moved")
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                files[value["path"]] = self.objects[value["oid"]]
            elif key == "deletedFile":
                del files[value["path"]]
        sha = self.repo(name).commit(files)
        return {"commitOid": sha, "commitUrl": f"{self.url}/datasets/{name}/commit/{sha}"}

    def tag(self, body, name, revision):
        repo, tag = self.repo(name), json.loads(body)["tag"]
        if tag in repo.refs:
            raise Refusal(409, "TagExists")
        repo.refs[tag] = repo.at(revision)[0]
        return {}

    def resolve(self, body, name, revision, path):
        sha, files = self.repo(name).at(revision)
        if path not in files:
            raise Refusal(404, "EntryNotFound")
        return files[path], {"ETag": f'"{oid(files[path])}"', "X-Repo-Commit": sha}
