"""The private store of paid answers: a small JSON file per call, named by a hash of all that decides the answer.

It holds answers, but neither prompts nor keys. Files appear whole or not at all, so runs may share a store and may be
killed at any moment. A new layout needs a new `FORMAT`, and must go on reading the folders of the old ones.
"""

import hashlib
import json
import os
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from feedback_model.errors import InputError
from feedback_model.llm.calls import OK, Answer, Call
from feedback_model.llm.completions import stops_mid_sentence
from feedback_model.notices import warn
from feedback_model.readers.cleaning.reasoning import split_reasoning

FORMAT = 1
MAY_BE_CUT = "stored by release 1, which did not check how it ended; it may be a fragment"


def call_key(endpoint: str, model: str, call: Call) -> str:
    identity = {
        "endpoint": endpoint,
        "model": model,
        "messages": [dict(message) for message in call.messages],
        "max_tokens": int(call.max_tokens),
        "temperature": float(call.temperature),
        "sample": int(call.sample),
    }
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def default_folder() -> Path:
    if chosen := os.environ.get("FEEDBACK_MODEL_STORE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "feedback-model" / "llm"


class Store:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or default_folder()).expanduser()
        self._calls = self.folder / f"calls-v{FORMAT}"

    def prepare(self) -> None:
        """Make sure that an answer can be kept, before it is paid for. A folder that the user made keeps its mode."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._calls.mkdir(mode=0o700, exist_ok=True)
            self._calls.chmod(0o700)
            tempfile.TemporaryFile(dir=self._calls).close()
        except OSError as error:
            raise InputError(
                f"answers cannot be kept here ({error.strerror})", file=self.folder, fix="Choose another --store."
            ) from None

    def get(self, key: str) -> Answer | None:
        path = self._calls / f"{key}.json"
        try:
            record = json.loads(path.read_bytes())
            answer = Answer(**record["answer"])
            return answer if record.get("ending_checked") or not answer.ok else _from_release_1(answer)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError):
            warn(f"{path} is damaged, so its call counts as not yet made.")
            return None

    def put(self, key: str, answer: Answer) -> None:
        # mkstemp makes the file private from its first byte, which atomic_file does not.
        descriptor, scratch = tempfile.mkstemp(dir=self._calls, suffix=".part")
        try:
            with os.fdopen(descriptor, "w", encoding="ascii") as file:
                json.dump({"format": FORMAT, "ending_checked": True, "answer": asdict(answer)}, file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(scratch, self._calls / f"{key}.json")
        finally:
            Path(scratch).unlink(missing_ok=True)


def _from_release_1(answer: Answer) -> Answer:
    """Release 1 knew only `<think>` tags, and called an answer `ok` if it ended for a reason that it did not know."""
    text, thought = split_reasoning(answer.text)
    status, detail = (OK, MAY_BE_CUT * stops_mid_sentence(text)) if text else ("empty", "the model returned no text")
    return replace(answer, status=status, text=text, reasoning=answer.reasoning or thought, detail=detail)
