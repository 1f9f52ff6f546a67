"""What Gradio's server would do for any visitor, and ours must not."""

import json
import re
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workbench.data.limits import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES
from workbench.ui.scratch import Trimmer

# These fetch a URL that the visitor names, run ffmpeg, or write to the disk.
_CLOSED = re.compile(r"/gradio_api/(?:file[=/].*://|proxy=|process_recording|deep_link)", re.DOTALL)


class Guard:
    """ASGI middleware that closes those routes, and bounds the size of requests and of what they leave on the disk."""

    def __init__(self, app: ASGIApp, trimmer: Trimmer) -> None:
        self._app = app
        self._trimmer = trimmer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] == "http":
                receive = await self._admit(scope, receive)
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code)(scope, receive, send)
        except ClientDisconnect:
            pass
        else:
            await self._app(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        if _CLOSED.search(scope["path"]):
            raise HTTPException(403, "This route is closed.")
        if scope["method"] in ("GET", "HEAD"):
            return receive
        if scope["path"].endswith("/gradio_api/upload") and "multipart/" in Request(scope).headers.get(
            "content-type", ""
        ):
            await run_in_threadpool(self._trimmer.trim)
            return _limited(receive, 4 * MAX_UPLOAD_BYTES)  # Gradio limits each file, but not how many
        await run_in_threadpool(self._trimmer.trim, 10)
        body = await Request(scope, _limited(receive, MAX_REQUEST_BYTES)).body()
        try:
            json.loads(body, object_hook=_refuse_remote_file)
        except (json.JSONDecodeError, UnicodeDecodeError):
            pass  # not JSON, so it names no file
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, "The request is nested too deeply, or has an overlong number.") from error
        return _replaying(body, receive)


def _refuse_remote_file(value: dict[str, Any]) -> None:
    """Gradio downloads a file input whose path is a URL."""
    if "://" in str(value.get("path")):
        raise HTTPException(403, "Upload the file itself. This server fetches no URLs.")


def _limited(receive: Receive, limit: int) -> Receive:
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > limit:
            raise HTTPException(413, f"The request is larger than the limit of {limit // 2**20} MB.")
        return message

    return counting


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
