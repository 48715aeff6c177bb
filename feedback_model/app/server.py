"""Start the workbench on this machine alone, and stop it."""

import socket
import webbrowser
from contextlib import closing, suppress

import uvicorn

from feedback_model.api.explaining import explain
from feedback_model.app.jobs import ReportJobs
from feedback_model.app.routes import make_app
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.notices import notice

_WARM_UP = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hello."}]


def serve(model: Model, port: int, *, open_browser: bool = False) -> None:
    """Run until interrupted. Port 0 takes a free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port} ({error.strerror})", fix="Choose another --port.") from None
    with listener, closing(ReportJobs(model)) as jobs, suppress(KeyboardInterrupt):
        # So that the first edit does not wait for the trees and the encoder to load.
        explain(_WARM_UP, rewordings=["Hi."], model=model)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        notice(f"The workbench is at {address}. Press Ctrl-C to stop it.")
        if open_browser:
            webbrowser.open(address)
        config = uvicorn.Config(make_app(model, jobs), log_level="warning", access_log=False, proxy_headers=False)
        uvicorn.Server(config).run(sockets=[listener])
