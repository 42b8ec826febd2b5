"""Runs the desk until it is stopped."""

import getpass
import logging
import secrets
import signal
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from waitress.server import create_server

from ..errors import MlegradeError, UsageError
from .app import ADDRESS, application
from .state import Desk


def serve(folder: Path, port: int, opens_browser: bool) -> None:
    """Port 0 is any free one."""
    desk = Desk(folder, getpass.getuser())
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        raise UsageError(f"port {port} cannot be used ({error.strerror}); leave --port out for a free one") from None
    token = secrets.token_hex(16)
    server = create_server(application(desk, token), sockets=[listener])
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    address = f"http://{ADDRESS}:{listener.getsockname()[1]}/{token}/"
    desk.publisher.request()  # for decisions that were merged in, or made just before a kill
    with suppress(KeyboardInterrupt):
        print(f"The desk is at {address}\nEach decision is saved as you make it. Ctrl-C closes the desk.", flush=True)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()

    desk.publisher.close()
    if desk.publisher.problem:
        raise MlegradeError(f"your decisions are saved, but the results are not up to date: {desk.publisher.problem}")
    print(f"The gradebook, the import files and the feedback in {folder} are up to date.")
