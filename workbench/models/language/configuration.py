"""The owner's choice of language model. It comes from the environment alone, so no visitor can change it."""

import os
from base64 import b64encode
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from workbench.errors import WorkbenchError

MODEL = "WORKBENCH_LLM"
URL = "WORKBENCH_LLM_URL"
KEY = "WORKBENCH_LLM_KEY"
TIMEOUT = "WORKBENCH_LLM_TIMEOUT"
RETRIES = "WORKBENCH_LLM_RETRIES"
CONCURRENCY = "WORKBENCH_LLM_CONCURRENCY"
MAX_TOKENS = "WORKBENCH_LLM_MAX_TOKENS"

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Server:
    url: str = field(repr=False)  # without any user name or password
    authorization: str = field(repr=False)  # the header's value, or empty
    secrets: tuple[str, ...] = field(repr=False)
    timeout: float
    retries: int
    concurrency: int


@dataclass(frozen=True)
class Configuration:
    model: str
    max_tokens: int
    server: Server | None


def read_configuration() -> Configuration | None:
    """None means the shipped generator. No message repeats a value, as a key may be in the wrong variable."""
    if not _text(MODEL):
        if _text(URL):
            raise WorkbenchError(f"{URL} is set, so {MODEL} must name one of that server's models.")
        return None
    if "://" in _text(MODEL):
        raise WorkbenchError(f"{MODEL} must be a model's name. A server's address goes in {URL}.")
    return Configuration(_text(MODEL), _number(MAX_TOKENS, 200, 1, 100_000), _server() if _text(URL) else None)


def _server() -> Server:
    url, user, password = _address()
    key = _text(KEY)
    if not (key.isascii() and key.isprintable()):
        raise WorkbenchError(f"{KEY} holds a line break or a character that is not ASCII.")
    if key and (user or password):
        raise WorkbenchError(f"Give either {KEY} or a user name and password in {URL}, not both.")
    login = b64encode(os.fsencode(f"{user}:{password}")).decode() if user or password else ""
    return Server(
        url=url,
        authorization=f"Bearer {key}" if key else f"Basic {login}" if login else "",
        secrets=tuple(filter(None, (key, user, password, login))),
        timeout=_number(TIMEOUT, 60.0, 0.1, 3600.0),
        retries=_number(RETRIES, 2, 0, 20),
        concurrency=_number(CONCURRENCY, 4, 1, 256),
    )


def _address() -> tuple[str, str, str]:
    """The URL, and apart from it the user name and password, which HTTP libraries would otherwise log."""
    malformed = WorkbenchError(
        f"{URL} must look like http://127.0.0.1:8000/v1, with no query, and with any password percent-encoded."
    )
    try:
        parts = urlsplit(_text(URL))
        reachable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise malformed from None
    if not reachable or parts.query or parts.fragment or "@" in parts.path:
        raise malformed
    url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return (
        url.rstrip("/").removesuffix("/chat/completions"),
        unquote(parts.username or ""),
        unquote(parts.password or ""),
    )


def _text(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(name: str, default: Number, least: Number, greatest: Number) -> Number:
    try:
        value = type(default)(_text(name) or default)
        if least <= value <= greatest:
            return value
    except ValueError:
        pass
    kind = "a whole number" if isinstance(default, int) else "a number"
    raise WorkbenchError(f"{name} must be {kind} from {least:g} to {greatest:g}.")
