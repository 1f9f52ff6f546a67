"""What the browser can ask of the server. Every value in a request is a visitor's own, and untrusted."""

import gzip
import io
import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel, Field

from workbench.data.limits import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES
from workbench.errors import WorkbenchError
from workbench.evaluation import exports, jobs, ready, sources
from workbench.evaluation.analysis import Analysis
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.record import MAX_TREES, Annotations, Name, Run, Source, validated
from workbench.proofs.notation import PROOF_PREFIX
from workbench.ui.analyse import shelf, turns, views
from workbench.ui.analyse.selection import Selection

Answer = dict[str, Any]


class Upload(BaseModel):
    name: Name
    gzipped: Base64Bytes  # a request may hold less than an upload

    def content(self) -> bytes:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(self.gzipped)).read(MAX_UPLOAD_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise WorkbenchError(f"{self.name} was damaged on its way here. Try again.") from error
        if len(content) > MAX_UPLOAD_BYTES:
            raise WorkbenchError(f"{self.name} is larger than the limit of {MAX_UPLOAD_BYTES // 2**20} MB.")
        return content


class Request(BaseModel):
    call: str
    # The open run, and the view of it
    key: str = ""
    baseline: str = ""
    selection: Selection = Selection()
    annotations: Annotations = {}
    position: int | None = None
    page: int = Field(default=0, ge=0)
    # A run to open, make or import
    name: Name = ""
    kind: Literal["train", "dev", "test", "starter", "file"] = "starter"
    task: Literal[1, 2, 3] = 2
    sample: int | None = Field(default=None, ge=1, le=MAX_TREES)
    method: Name = "full"
    settings: dict[Name, bool | int | float | Name] = {}
    problems: Upload | None = None
    file: Upload | None = None

    @property
    def analysis(self) -> Analysis:
        return shelf.get(self.key)

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison(self.analysis, shelf.get(self.baseline)) if self.baseline else None

    def selected(self) -> list[int]:
        return self.selection.positions(self.analysis, self.annotations, self.comparison)


def answer(fields: Any) -> Answer:
    try:
        request = validated(Request, fields, "this")
        if request.call not in _CALLS:
            raise WorkbenchError("The app has changed. Reload the page.")
        return _CALLS[request.call](request)
    except WorkbenchError as error:
        return {"error": str(error), "forgotten": isinstance(error, shelf.Forgotten)}


def _ping(_: Request) -> Answer:
    return {}


def _catalogue(_: Request) -> Answer:
    offers = [{"id": it.id, "label": views.run_label(it.name, it.task, it.source)} for it in ready.offers()]
    limits = {"upload": MAX_UPLOAD_BYTES, "request": MAX_REQUEST_BYTES}
    return {"offers": offers, "forms": views.forms(), "splits": sources.installed_splits(), "limits": limits}


def _offer(request: Request) -> Answer:
    for offer in ready.offers():
        if offer.id == request.name:
            return _new(offer.load())
    raise WorkbenchError("That run is no longer on offer. Reload the page.")


def _open(request: Request) -> Answer:
    if request.file is None:
        raise WorkbenchError("No run was sent.")
    key = shelf.put(validated(Run, request.file.content(), "the stored run"))
    return {"key": key, "left": turns.work_left(shelf.get(key))}


def _start(request: Request) -> Answer:
    with _folder() as folder:
        source = _source(request, folder, request.sample)
    return _new(jobs.new_run(source, request.task, request.method, request.settings, request.name.strip()))


def _import(request: Request) -> Answer:
    if request.file is None:
        raise WorkbenchError("Choose a file to import.")
    with _folder() as folder:
        path = _saved(request.file, folder)
        if path.suffix.lower() == ".json":
            bundle = exports.read_json(path)
            return _new(bundle.run) | bundle.model_dump(mode="json", include={"annotations"})
        if path.suffix.lower() == ".csv":
            if not request.key:
                raise WorkbenchError("Open the run that these tags belong to first.")
            found = exports.read_csv(path, request.analysis.run)
            return {"annotations": {str(at): annotation.model_dump() for at, annotation in found.items()}}
        with _folder() as other:
            source = _source(request, other)
        return _new(sources.imported(path, request.task, source, request.name.strip() or path.stem))


def _overview(request: Request) -> Answer:
    return {"html": views.overview(request.analysis, request.comparison)}


def _table(request: Request) -> Answer:
    order = request.selected()
    page = order.index(request.position) // views.PAGE_ROWS if request.position in order else request.page
    html = views.table(request.analysis, request.comparison, request.annotations, request.selection, order, page)
    return {"html": html, "order": order}


def _example(request: Request) -> Answer:
    if request.position is None or request.position not in request.analysis.examples:
        raise WorkbenchError("This run has no such tree.")
    example = request.analysis.examples[request.position]
    attempt, gold = example.attempt, example.attempt.gold
    for_explain = {
        "hypothesis": gold.hypothesis,
        "facts": dict(attempt.facts),
        "proof": attempt.proof.strip().removeprefix(PROOF_PREFIX),
        "reference": {"facts": dict(gold.facts), "proof": gold.proof} if gold.proof else None,
    }
    html = views.example(request.analysis, request.comparison, example.position)
    return {"html": html, "flags": example.flags, "attempt": for_explain}


def _export(request: Request) -> Answer:
    analysis, annotations = request.analysis, request.annotations
    writers: dict[str, Callable[[], str]] = {
        "csv": lambda: exports.to_csv(analysis, annotations),
        "json": lambda: exports.to_json(analysis, annotations),
        "html": lambda: views.report(analysis, request.comparison, annotations),
    }
    if request.name not in writers:
        raise WorkbenchError("An export is CSV, JSON or HTML.")
    stem = re.sub(r"\W+", "-", f"{analysis.run.name[:80]} task{analysis.run.task}").strip("-")
    return {"name": f"{stem}.{request.name}", "text": writers[request.name]()}


def _new(run: Run) -> Answer:
    shelf.check_room(run)
    shelf.put(run)  # a run that can't be analysed is refused before the browser stores it
    label = views.run_label(run.name, run.task, sources.describe(run.source))
    return {"run": run.model_dump(exclude_none=True), "label": label}


def _source(request: Request, folder: Path, sample: int | None = None) -> Source:
    file = _saved(request.problems, folder) if request.problems and request.kind == "file" else None
    return sources.choose(request.kind, request.task, file, sample)


@contextmanager
def _folder() -> Iterator[Path]:
    """Uploads are on the server's disk only while they are read, and no message says where."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except shelf.Forgotten:
            raise
        except WorkbenchError as error:
            raise WorkbenchError(str(error).replace(f"{folder}{os.sep}", "")) from error


def _saved(upload: Upload, folder: Path) -> Path:
    path = folder / (re.sub(r"[^\w .()+-]", "_", upload.name)[-60:].strip(". ") or "upload")
    path.write_bytes(upload.content())
    return path


_CALLS: dict[str, Callable[[Request], Answer]] = {
    call.__name__.lstrip("_"): call
    for call in (_ping, _catalogue, _offer, _open, _start, _import, _overview, _table, _example, _export)
}
