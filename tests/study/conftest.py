import re
import subprocess
from contextlib import ExitStack

import pytest
from support import command, write_lines


class Server:
    """A `timeprobe study` process on loopback. It restarts on the port that it first got."""

    code = "C0DE4711"

    def __init__(self, folder, *options):
        self.run, self.log, self.consent = folder / "run", folder / "server.log", folder / "consent.txt"
        self.options = ("study", "--out", self.run, "--consent", self.consent, *options)
        self.port = 0

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command(*self.options, "--completion-code", self.code, "--port", self.port),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        found = re.search(r"http://127\.0\.0\.1:(\d+)/", self.process.stdout.readline())
        assert found, self.log.read_text()
        self.url, self.port = found[0], int(found[1])

    def kill(self):
        self.process.kill()
        if not self.process.stdout.closed:
            with self.log.open("a") as log:
                log.write(self.process.communicate()[0])


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:

        def start(*options, consent="May we keep your answers?"):
            server = Server(tmp_path, *options)
            server.consent.write_text(consent, "utf-8")
            stack.callback(server.kill)
            server.start()
            return server

        yield start


@pytest.fixture
def pairs(tmp_path):
    """The options for a bare file of three pairs, whose text is markup that must stay text."""
    rows = [
        {
            "id": f"pair{n}",
            "suite": "illusions",
            "template_id": f"template{n}",
            "illusion": "oddball",
            "subtype": "containing",
            "control": f"Ann saw {n} <b>blue</b> caps & {{{{ 7 * 7 }}}} more.",
            "experimental": f"Ann saw {n} red caps.<script>document.title = 'ran'</script>",
            "focus": "the <i>wait</i>",
        }
        for n in range(3)
    ]
    return "--release", write_lines(tmp_path / "pairs.jsonl", rows), "--split", "core"
