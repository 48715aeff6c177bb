import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from feedback_model.corpora import sources
from feedback_model.corpora.download import download_corpora
from feedback_model.corpora.sources import Source, SourceFile, data_folder, require_corpora
from feedback_model.errors import FeedbackModelError, InputError

# The second checksum is what `echo hello | git hash-object --stdin` prints.
FILES = (
    SourceFile("a.csv", upstream="old data/a.csv", sha256=hashlib.sha256(b"1,2\n").hexdigest()),
    SourceFile("deep/b.txt", git_blob_sha1="ce013625030ba8dba906f756967f9e9ca394464a"),
)
A, B = "/owner/repo/abc123/old%20data/a.csv", "/owner/repo/abc123/deep/b.txt"


@pytest.fixture
def mirror(monkeypatch):
    """A server on loopback with one tiny corpus. A path's answers are given in turn, and the last one repeats."""
    monkeypatch.setitem(sources.sources(), "tiny", Source("tiny", "A. Author", "CC0", "owner/repo", "abc123", FILES))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(answers={A: [b"1,2\n"], B: [b"hello\n"]}, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            answers = state.answers[self.path]
            answer = answers.pop(0) if len(answers) > 1 else answers[0]
            body = answer if isinstance(answer, bytes) else b"hel"
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Length", str(6 if answer == "cut" else len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        yield state
        server.shutdown()


def stored(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_shows_the_licence_and_fetches_each_file_once(cli, mirror, tmp_path):
    arguments = ("download", "tiny", "--data-dir", tmp_path, "--mirror", mirror.url)
    first, second = cli(*arguments), cli(*arguments)
    assert (first.status, second.status) == (0, 0)
    assert "Licence: CC0" in first.err
    assert stored(tmp_path) == {"tiny/a.csv": b"1,2\n", "tiny/deep/b.txt": b"hello\n"}
    assert mirror.asked == [A, B]


@pytest.mark.parametrize(
    ("answer", "message", "tries"),
    [(b"jello\n", "pinned checksum", 1), (404, "HTTP Error 404", 1), (503, "503", 3), ("cut", "closed early", 3)],
)
def test_a_failure_leaves_no_partial_file_and_the_next_run_goes_on(mirror, tmp_path, answer, message, tries):
    mirror.answers[B] = [answer]
    with pytest.raises(FeedbackModelError, match=message):
        download_corpora("tiny", data_dir=tmp_path, mirror=mirror.url)
    assert stored(tmp_path) == {"tiny/a.csv": b"1,2\n"}
    with pytest.raises(InputError, match=r"missing: tiny \(no deep/b.txt\).*--download"):
        require_corpora(["tiny"], tmp_path)
    mirror.answers[B] = [b"hello\n"]
    download_corpora("tiny", data_dir=tmp_path, mirror=mirror.url)
    assert require_corpora(["tiny"], tmp_path) == tmp_path
    assert mirror.asked == [A, *[B] * (tries + 1)]


def test_a_passing_fault_is_retried(mirror, tmp_path):
    mirror.answers[B] = [503, "cut", b"hello\n"]
    download_corpora(["tiny"], data_dir=tmp_path, mirror=mirror.url)
    assert stored(tmp_path)["tiny/deep/b.txt"] == b"hello\n"


def test_an_oversized_answer_is_dropped(mirror, tmp_path, monkeypatch):
    monkeypatch.setattr("feedback_model.corpora.download._MOST_BYTES", 3)
    with pytest.raises(FeedbackModelError, match="far larger"):
        download_corpora("tiny", data_dir=tmp_path, mirror=mirror.url)
    assert stored(tmp_path) == {}


def test_bad_arguments_are_refused_before_any_request(mirror, tmp_path):
    with pytest.raises(InputError, match=r"no corpus called 'tin'.*esconv"):
        download_corpora(["tiny", "tin"], data_dir=tmp_path, mirror=mirror.url)
    with pytest.raises(InputError, match="not a web address"):
        download_corpora("tiny", data_dir=tmp_path, mirror=str(tmp_path))
    assert mirror.asked == []


def test_the_folder_is_the_argument_then_the_variable_then_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("FEEDBACK_MODEL_DATA", str(tmp_path / "variable"))
    assert data_folder(tmp_path / "argument") == tmp_path / "argument"
    assert data_folder() == tmp_path / "variable"
    monkeypatch.delenv("FEEDBACK_MODEL_DATA")
    assert data_folder() == tmp_path / "cache" / "feedback-model" / "corpora"


def test_the_pinned_checksums_are_those_of_the_corpora(corpora):
    pinned = {
        corpora / corpus.name / file.name: file.sha256
        for corpus in sources.sources().values()
        for file in corpus.files
        if file.sha256
    }
    assert len(pinned) > 100
    differ = {path.parent.name for path in pinned if hashlib.sha256(path.read_bytes()).hexdigest() != pinned[path]}
    # These hold people's names or ids upstream, so a local copy may have been reduced.
    assert differ <= {"automisc", "counselchat", "offmychest", "welivita"}
