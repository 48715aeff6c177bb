"""The workbench's routes. `/v1/score` is for programs; those under `/workbench` serve the page and may change."""

import threading
from dataclasses import asdict
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException as AnyHTTPException

from feedback_model.api.explaining import explain, score_reply
from feedback_model.app.bodies import Edit, Messages, Paste, ReportOrder, Upload
from feedback_model.app.guard import guard, refusal
from feedback_model.app.jobs import Job, Report, ReportJobs
from feedback_model.app.views import Views, as_messages, preview
from feedback_model.errors import FeedbackModelError, InputError
from feedback_model.model.model import Model
from feedback_model.readers.errors import ReadError
from feedback_model.readers.given_text import from_messages, from_text
from feedback_model.readers.inputs import read_conversations
from feedback_model.report.render.writing import jsonable


def make_app(model: Model, jobs: ReportJobs) -> FastAPI:
    # FastAPI's own documentation pages load scripts from other sites.
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.middleware("http")(guard)
    _add_errors(app)
    _add_editor(app, model)
    _add_reports(app, jobs)
    return app


def _add_errors(app: FastAPI) -> None:
    @app.exception_handler(FeedbackModelError)
    def ours(request: Request, error: FeedbackModelError) -> Response:
        if isinstance(error, ReadError) and error.choice and request.url.path.startswith("/workbench/"):
            # The page has lists where the command line has flags.
            listed = InputError(error.problem, file=error.file, place=error.place, fix="Choose from the lists below.")
            return refusal(400, listed.message, choice=asdict(error.choice))
        return refusal(400 if isinstance(error, InputError) else 500, error.message)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        example = '{"messages": [{"role": "user", "content": "..."}, {"role": "assistant", "content": "..."}]}'
        fix = f" Send application/json such as {example}." if request.url.path == "/v1/score" else ""
        return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.{fix}")

    @app.exception_handler(AnyHTTPException)
    def other(request: Request, error: AnyHTTPException) -> Response:
        return refusal(error.status_code, error.detail)


def _add_editor(app: FastAPI, model: Model) -> None:
    views = Views(model)
    # Requests run in threads, and a user's own cue need not be thread-safe.
    one_at_a_time = threading.Lock()

    @app.get("/")
    def page() -> Response:
        return HTMLResponse(views.page)

    @app.post("/v1/score")
    def score(body: Messages) -> Any:
        with one_at_a_time:
            return jsonable(score_reply(body.messages, model=model))

    @app.post("/workbench/conversation")
    def conversation(body: Paste) -> Any:
        return as_messages(from_text(body.text, body.choices.options()))

    @app.post("/workbench/explanation")
    def explanation(body: Edit) -> Any:
        with one_at_a_time:
            rewordings = [] if body.rewording is None else [body.rewording]
            return views.cards(explain(from_messages(body.messages), rewordings=rewordings, model=model))


def _add_reports(app: FastAPI, jobs: ReportJobs) -> None:
    def job(name: str) -> Job:
        if found := jobs.find(name):
            return found
        raise HTTPException(404, "This report was cancelled, or a later one has taken its place. Make it again.")

    def finished(name: str) -> Report:
        if report := job(name).report():
            return report
        raise HTTPException(409, "This report is not ready yet.")

    @app.post("/workbench/files")
    def read(body: Upload) -> Any:
        return preview(read_conversations(body.inputs(), body.choices.options()))

    @app.post("/workbench/reports")
    def start(body: ReportOrder) -> Any:
        return {"id": jobs.start(body).id}

    @app.get("/workbench/reports/{name}")
    def state(name: str) -> Any:
        return job(name).state()

    @app.delete("/workbench/reports/{name}")
    def cancel(name: str) -> Any:
        job(name)
        jobs.close()
        return {}

    @app.get("/workbench/reports/{name}/report.html")
    def report_page(name: str) -> Response:
        return HTMLResponse(finished(name).page)

    @app.get("/workbench/reports/{name}/report.zip")
    def report_archive(name: str) -> Response:
        return Response(finished(name).archive, media_type="application/zip")
