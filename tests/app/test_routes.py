import base64
from pathlib import Path

import httpx
import psutil
import pytest

import feedback_model as fm
from tests.parallel.support import has_ended, wait_until, workers_of

EXAMPLES = Path(__file__).parents[2] / "data" / "examples.csv"
TALK = [{"role": "user", "content": "I lost my job."}, {"role": "assistant", "content": "What happened?"}]


def post(server, path, **request):
    return httpx.post(server.url + path, trust_env=False, timeout=120, **request)


def upload(content, name="talk.csv", **more):
    return {"name": name, "content": base64.b64encode(content).decode(), **more}


def test_a_program_gets_what_score_reply_gives(workbench):
    answer, expected = post(workbench, "/v1/score", json={"messages": TALK}).json(), fm.score_reply(TALK)
    for name in ("text", "score", "technique", "risk", "flags", "base_value", "contributions"):
        assert answer[name] == getattr(expected, name)


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"{", 422, "JSON decode error"),
        (b"\xff\xfe{", 400, "parsing the body"),
        (b"{}", 422, "messages: Field required"),
        (b'{"messages": "data/examples.csv"}', 422, "valid list"),
        (b'{"messages": []}', 400, "no message"),
        (b'{"messages": [{"role": "user", "content": "Hi."}]}', 400, "no counselor reply"),
        (b'{"messages": [{"role": "\\ud800zebra", "content": "Hi."}]}', 400, "unknown speaker"),
        (b'{"messages": "%s"}' % (b"x" * 2 * 10**6), 413, "takes up to 1 MB of text"),
    ],
    ids=range(8),
)
def test_bad_input_is_a_4xx_with_our_message(workbench, body, status, message):
    answer = post(workbench, "/v1/score", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == status and message in answer.json()["error"]


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(workbench, header):
    assert post(workbench, "/v1/score", json={"messages": TALK}, headers=header).status_code == 403


def test_it_listens_on_loopback_alone(workbench):
    sockets = psutil.Process(workbench.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


def test_a_path_in_a_request_is_not_read(workbench):
    pasted = post(workbench, "/workbench/conversation", json={"text": str(EXAMPLES)})
    named = upload(b"speaker,text\nseeker,Hi.\n", str(EXAMPLES), choices={"metadata": str(EXAMPLES)})
    read = post(workbench, "/workbench/files", json=named).json()
    assert pasted.status_code == 400
    assert (read["conversations"], read["columns"], read["start"]) == (1, [], [{"role": "user", "content": "Hi."}])


def test_a_busy_port_is_bad_usage(cli, workbench):
    done = cli("serve", "--port", workbench.url.rpartition(":")[2])
    assert done.status == 2 and "Choose another --port" in done.err


def test_stopping_leaves_no_file_and_no_worker(own_workbench):
    post(own_workbench, "/workbench/reports", json={"files": [upload(EXAMPLES.read_bytes())]})
    workers = wait_until(lambda: workers_of(own_workbench.process.pid))
    assert list(own_workbench.scratch.glob("feedback-model-*"))
    own_workbench.process.terminate()
    assert own_workbench.process.wait(120) == 0
    assert [path for path in own_workbench.scratch.rglob("*") if "feedback-model" in str(path)] == []
    assert all(map(has_ended, workers))
