"""One line on why a request to the server failed. Visitors read it, so it holds no address and no credentials."""

import textwrap
from collections.abc import Sequence
from http.client import responses

import openai

from workbench.models.language.configuration import CONCURRENCY, KEY, MODEL, TIMEOUT, URL, Server

NOT_A_COMPLETION = (
    f"The language model server's reply is not a chat completion. Check {URL}, which usually ends in /v1."
)
_REMEDIES = {
    401: f"Check {KEY}.",
    403: f"Check {KEY}.",
    404: f"Check {MODEL}, and {URL}, which usually ends in /v1.",
    429: f"Check the account's quota, or lower {CONCURRENCY}.",
}
_TELLTALE_LENGTH = 4  # servers often quote a key's last four characters


def describe_failure(error: openai.APIError, server: Server) -> str:
    if isinstance(error, openai.APITimeoutError):
        return f"The language model server did not answer within {server.timeout:g} s. Check it, or raise {TIMEOUT}."
    if not isinstance(error, openai.APIStatusError):
        cause = _quote(str(error.__cause__ or ""), server.secrets)
        return f"Can't reach the language model server{cause}. Check that it is running at {URL}."
    status = f"{error.status_code} {responses.get(error.status_code, '')}".strip()
    if error.status_code < 400:
        return f"The language model server redirects elsewhere ({status}). Put the final address in {URL}."
    cause = _quote(_explanation(error.body), server.secrets)
    return f"The language model server answered {status}{cause}. {_REMEDIES.get(error.status_code, '')}".strip()


def _explanation(body: object) -> str:
    """OpenAI and llama.cpp send `message`, FastAPI `detail`, and gateways plain text or a whole web page."""
    text = body.get("message") or body.get("detail") if isinstance(body, dict) else body
    return text if isinstance(text, str) and not text.lstrip().startswith("<") else ""


def _quote(text: str, secrets: Sequence[str]) -> str:
    """`text` in brackets, without any word that holds part of a secret: an echo may be masked, cut or escaped."""
    telltales = {
        part[start : start + _TELLTALE_LENGTH]
        for part in " ".join(secrets).lower().split()
        for start in range(max(len(part) - _TELLTALE_LENGTH, 0) + 1)
    }
    words = [
        "[hidden]" if not word.isprintable() or any(telltale in word.lower() for telltale in telltales) else word
        for word in text[:2000].split()
    ]
    return f" ({textwrap.shorten(' '.join(words), 200).rstrip('.')})" if words else ""
