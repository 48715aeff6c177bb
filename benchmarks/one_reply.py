"""Print the median milliseconds of `score_reply`, and of an edit in the workbench, once both are warm."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import feedback_model as fm
from feedback_model.app.views import as_messages

EXAMPLES = Path(__file__).parents[1] / "data" / "examples.csv"

Messages = list[dict[str, str]]


def median_ms(work: Callable[[Messages], object], talks: list[Messages]) -> float:
    """Each talk ends in a reply that has not been seen, so no cache holds its answer."""
    times = []
    for talk in talks:
        start = time.perf_counter()
        work(talk)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


@contextmanager
def workbench() -> Iterator[str]:
    """Start the real command, and give its address."""
    command = [sys.executable, "-m", "feedback_model", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr or () if (found := re.search(r"http://[\d.]+:\d+", line)))
        finally:
            server.terminate()


def workbench_ms(talks: list[Messages]) -> float:
    with workbench() as url:

        def edit(talk: Messages) -> None:
            body = json.dumps({"messages": talk, "rewording": f"{talk[-1]['content']} Is that right?"}).encode()
            request = Request(f"{url}/workbench/explanation", body, {"Content-Type": "application/json"})
            build_opener(ProxyHandler({})).open(request).read()

        return median_ms(edit, talks)


if __name__ == "__main__":
    whole = [as_messages(conversation) for conversation in fm.read_conversations(EXAMPLES)]
    talks = [talk[: end + 1] for talk in whole for end, message in enumerate(talk) if message["role"] == "assistant"]
    print(json.dumps({"replies": len(talks), "score": median_ms(fm.score_reply, talks), "edit": workbench_ms(talks)}))
