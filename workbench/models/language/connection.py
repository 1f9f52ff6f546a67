"""An `openai` client that talks only to the owner's server, and sends only the owner's credentials."""

import time
from collections.abc import Iterator

import httpx2
import openai

from workbench.errors import WorkbenchError
from workbench.models.language.configuration import URL, Server

# The client would add whatever OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS hold.
_SENT_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"}


def connect(server: Server) -> openai.OpenAI:
    def before_sending(request: httpx2.Request) -> None:
        for name in set(request.headers) - _SENT_HEADERS:
            del request.headers[name]
        if server.authorization:
            request.headers["authorization"] = server.authorization
        request.extensions["deadline"] = time.monotonic() + server.timeout

    def before_reading(response: httpx2.Response) -> None:
        response.stream = _TimedStream(response.stream, response.request.extensions["deadline"])

    try:
        return openai.OpenAI(
            base_url=server.url,
            api_key="unused",  # or the client would read OPENAI_API_KEY
            timeout=server.timeout,
            max_retries=server.retries,
            # A redirect or a proxy is a server that the owner did not name.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=False,
                verify=httpx2.create_ssl_context(),  # still honours SSL_CERT_FILE
                event_hooks={"request": [before_sending], "response": [before_reading]},
            ),
        )
    except httpx2.InvalidURL:
        raise WorkbenchError(f"{URL} is not a valid address.") from None


class _TimedStream(httpx2.SyncByteStream):
    """The client's time-out is for each read, which a server that trickles blanks to keep the line open never trips."""

    def __init__(self, stream: httpx2.SyncByteStream | httpx2.AsyncByteStream, deadline: float) -> None:
        assert isinstance(stream, httpx2.SyncByteStream)
        self._stream, self._deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("The reply is past its deadline.")
            yield chunk

    def close(self) -> None:
        self._stream.close()
