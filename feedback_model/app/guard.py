"""Turn away what does not come from this machine's own page or programs, and what is too large."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

MOST_UPLOAD_BYTES = 50 * 10**6
MOST_TEXT_BYTES = 10**6
# Files travel as Base64, which takes four bytes for three.
_MOST_BODY_BYTES = dict.fromkeys(("/workbench/files", "/workbench/reports"), MOST_UPLOAD_BYTES * 4 // 3 + 10**6)
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}


def refusal(status: int, message: str, **more: object) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode(), **more}, status)


def _objection(request: Request) -> JSONResponse | None:
    host, port = request.headers.get("host", "").lower(), request.scope["server"][1]
    # Another site can point a name of its own at 127.0.0.1, or have the user's browser post here.
    if host not in {f"{name}{end}" for name in ("127.0.0.1", "localhost") for end in ("", f":{port}")}:
        return refusal(403, f"The workbench answers only at http://127.0.0.1:{port}.")
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "The workbench answers only its own page.")
    if "transfer-encoding" in request.headers:
        return refusal(411, "The request has no Content-Length. Send it in one piece.")
    if int(request.headers.get("content-length", 0)) > _MOST_BODY_BYTES.get(request.url.path, MOST_TEXT_BYTES):
        sizes = f"{MOST_TEXT_BYTES // 10**6} MB of text, or {MOST_UPLOAD_BYTES // 10**6} MB of files"
        return refusal(413, f"The workbench takes up to {sizes}. For more, use the command line.")
    return None


async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _objection(request) or await proceed(request)
    response.headers.update(_HEADERS)
    return response
