"""Make a report in a process of its own, so that it can be cancelled at any moment and the editor stays quick."""

import io
import secrets
import tempfile
import threading
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from feedback_model.api.reporting import write_report
from feedback_model.app.bodies import ReportOrder
from feedback_model.model.model import Model
from feedback_model.notices import collected_warnings
from feedback_model.parallel.processes import Processes
from feedback_model.progress import watchers
from feedback_model.readers.inputs import read_conversations

_PROGRESS = "progress"


@dataclass(frozen=True)
class Report:
    page: bytes
    archive: bytes
    warnings: list[str]


def _make(model: Model, task: tuple[ReportOrder, Path]) -> Report:
    """In the worker. The length of a file tells the server how many conversations have been scored."""
    order, folder = task
    # Each file is read with its own choices.
    conversations = [each for file in order.files for each in read_conversations(file.inputs(), file.choices.options())]
    with (
        (folder / _PROGRESS).open("ab", buffering=0) as tally,
        tempfile.TemporaryDirectory(dir=folder) as out,
        collected_warnings() as warnings,
    ):
        watchers.append(lambda scored: tally.write(bytes(scored)))
        write_report(conversations, out, model=model, **order.model_dump(exclude={"files"}))
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path(out).rglob("*")):
                archive.write(path, path.relative_to(out))
        return Report(Path(out, "report.html").read_bytes(), packed.getvalue(), warnings)


class Job:
    """A report on its way. Its files are on disk, in a private folder, only while they are being written."""

    def __init__(self, model: Model, order: ReportOrder) -> None:
        self.id = secrets.token_urlsafe(16)
        self._folder = tempfile.TemporaryDirectory(prefix="feedback-model-")
        self._progress = Path(self._folder.name, _PROGRESS)
        self._progress.touch()
        self._worker = Processes(_make, model, count=1)
        self._future = self._worker.submit((order, Path(self._folder.name)))

    def report(self) -> Report | None:
        """None until it is done. Raises what stopped it."""
        return self._worker.result(self._future) if self._future.done() else None

    def state(self) -> dict[str, Any]:
        if report := self.report():
            return {"done": True, "warnings": report.warnings}
        return {"done": False, "conversations": self._progress.stat().st_size}

    def close(self) -> None:
        self._worker.close()
        self._folder.cleanup()


class ReportJobs:
    """Holds one report at a time: a new one takes the last one's place."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._job: Job | None = None
        self._lock = threading.RLock()

    def start(self, order: ReportOrder) -> Job:
        with self._lock:
            self.close()
            self._job = Job(self._model, order)
            return self._job

    def find(self, name: str) -> Job | None:
        job = self._job
        return job if job and job.id == name else None

    def close(self) -> None:
        with self._lock:
            job, self._job = self._job, None
            if job:
                job.close()
