"""The names by which the browser asks for something, and the checking of what it sends."""

from collections.abc import Callable, Iterator, Mapping
from inspect import isgeneratorfunction, signature
from typing import Any, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from workbench.errors import WorkbenchError
from workbench.ui.explain.desk import Desk

Action = TypeVar("Action", bound=Callable[..., Iterator[None] | None])
_actions: dict[str, Callable[..., Iterator[None] | None]] = {}
SEARCHES: set[str] = set()


def action(function: Action) -> Action:
    """Offer a function of a desk under its own name. One that yields is a search: it queues, and can be cancelled."""
    _actions[function.__name__] = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    if isgeneratorfunction(function):
        SEARCHES.add(function.__name__)
    return function


def perform(desk: Desk, request: Mapping[str, Any], may_search: bool) -> Iterator[None]:
    """Carry out a request, yielding whenever there is progress to show."""
    name = str(request.get("act"))
    if name not in _actions or (name in SEARCHES and not may_search):
        raise WorkbenchError("The page asked for something unknown. Reload it.")
    wanted = list(signature(_actions[name]).parameters)[1:]
    try:
        progress = _actions[name](desk, **{key: request[key] for key in wanted if key in request})
    except ValidationError as error:
        fault = error.errors()[0]
        raise WorkbenchError(f"Can't use that {fault['loc'][0]}: {fault['msg'].lower()}.") from error
    yield from progress or ()
