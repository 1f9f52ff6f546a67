"""Slow work on a run, a short turn at a time. The browser saves each turn's rows and asks for the next."""

import time
from typing import Any, Literal

from pydantic import BaseModel, Field

from workbench.errors import WorkbenchError
from workbench.evaluation import bleurt, jobs, runs
from workbench.evaluation.analysis import Analysis
from workbench.evaluation.metrics import JUDGE_NAME
from workbench.evaluation.record import Row, validated
from workbench.ui.analyse import shelf

TURN_SECONDS = 0.4


class Turn(BaseModel):
    ticket: int
    key: str
    job: Literal["prove", "check", "judge"]
    positions: list[int] = Field(max_length=200)


def work_left(analysis: Analysis) -> dict[str, list[int]]:
    """For each job, the positions that it has still to do."""
    run, rows, source = analysis.run, analysis.rows, bleurt.configured()
    left = {"prove": [position for position, row in enumerate(run.rows) if row is None], "judge": [], "check": []}
    if source and run.judge == "bleurt" and analysis.judge == JUDGE_NAME:
        left["judge"] = [at for at, row in rows.items() if not row.bleurt or row.bleurt.by != bleurt.judge_name(source)]
    if not analysis.checked_by:
        left["check"] = [at for at, row in rows.items() if not row.checks or row.checks.by != jobs.checker()]
    return left


def take_turn(request: Any) -> dict[str, Any]:
    """What to add to each row that this turn reached. Rows finished before a failure come back with it."""
    rows: dict[int, dict[str, Any]] = {}
    answer: dict[str, Any] = {"rows": rows}
    try:
        turn = validated(Turn, request, "this request")
        answer["ticket"] = turn.ticket
        analysis = shelf.get(turn.key)
        left = [
            at
            for at in turn.positions
            if at in (range(len(analysis.problems)) if turn.job == "prove" else analysis.rows)
        ]
        deadline = time.monotonic() + TURN_SECONDS
        at_once = runs.concurrency() if turn.job == "prove" else 1
        for start in range(0, len(left), at_once):
            _work(analysis, turn.job, left[start : start + at_once], rows)
            if time.monotonic() > deadline:
                break
    except WorkbenchError as error:
        answer |= {"error": str(error), "forgotten": isinstance(error, shelf.Forgotten)}
    return answer


def _work(analysis: Analysis, job: str, positions: list[int], rows: dict[int, dict[str, Any]]) -> None:
    def keep(position: int, row: Row) -> None:
        rows[position] = row.model_dump(exclude_none=True)

    if job == "prove":
        jobs.prove(analysis.run, {at: analysis.problems[at] for at in positions}, keep)
    elif job == "check":
        rows.update({at: {"checks": jobs.check(analysis.attempt(at)).model_dump()} for at in positions})
    elif source := bleurt.configured():
        rows.update({at: {"bleurt": bleurt.judgement(analysis.attempt(at), source).model_dump()} for at in positions})
    else:
        raise WorkbenchError(f"This app has no BLEURT model. Its owner can name one in {bleurt.VARIABLE}.")
