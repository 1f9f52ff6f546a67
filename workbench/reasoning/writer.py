"""Give a planned tree its text, a layer at a time (CBD sections 3.1 to 3.3, HiSCG section 4.3)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from workbench.cases import prompts
from workbench.cases.case import curriculum
from workbench.models.controller.steps import Group
from workbench.proofs.step import PATTERNS, ROOT
from workbench.reasoning import models
from workbench.reasoning.conclusions import Request, Written, write
from workbench.reasoning.search import Plan, PlannedStep
from workbench.reasoning.trace import Explanation, Rival, TracedStep


class TreeWriter:
    def __init__(self, start: Explanation, plan: Plan) -> None:
        self._start = start
        self._settings = start.settings
        self._planned = list(_premises_first(plan))
        self._ids = {frozenset([number]): leaf for number, leaf in enumerate(start.leaves)}
        self._names = {step: f"int{number}" for number, step in enumerate(self._planned[:-1], 1)}
        self._ids |= {step.conclusion: name for step, name in self._names.items()}
        self._names[self._planned[-1]] = ROOT
        self._texts = start.sentences
        self._abduced: dict[str, Written] = {}

    def layers(self) -> Iterator[Explanation]:
        """The explanation after each layer. Steps whose premises are ready go to the generator together."""
        done: dict[PlannedStep, TracedStep] = {}
        while len(done) < len(self._planned):
            known = {*self._start.leaves, *(step.id for step in done.values())}
            ready = [step for step in self._planned if step not in done and known >= set(self._premises(step))]
            self._abduce(set(done))
            done.update(zip(ready, self._conclude(ready), strict=True))
            self._texts |= {step.id: step.conclusion for step in done.values()}
            yield replace(self._start, steps=tuple(done[step] for step in self._planned if step in done))

    def _conclude(self, planned: Sequence[PlannedStep]) -> list[TracedStep]:
        steps = self._with_cases(planned)
        requests = {
            step.id: _deduction(
                step, self._sources(plan), self._start.hypothesis, self._leaves_outside(plan.conclusion)
            )
            for step, plan in zip(steps, planned, strict=True)
            if step.id != ROOT and step.id not in self._abduced
        }
        written = dict(zip(requests, self._write(list(requests.values())), strict=True)) | self._abduced
        for at, step in enumerate(steps):
            if result := written.get(step.id):
                steps[at] = replace(step, conclusion=result.text, prompt=result.prompt)
                steps[at] = replace(steps[at], alternatives=result.alternatives, abduced=step.id in self._abduced)
        return steps

    def _with_cases(self, planned: Sequence[PlannedStep]) -> list[TracedStep]:
        """Each step with its pattern and cases, and the hypothesis as its conclusion until one is written."""
        sources = [self._sources(step) for step in planned]
        embeddings = models.protonet().embed(sources)
        steps = []
        for step, premises, embedding, probabilities in zip(
            planned, sources, embeddings, models.protonet().probabilities(embeddings), strict=True
        ):
            retrieved = []
            if self._settings.cases_kept:
                pattern, count = PATTERNS[int(probabilities.argmax())], self._settings.cases_retrieved
                retrieved = models.case_base().retrieve(
                    embedding, pattern, count, premises=premises, hypothesis=self._start.hypothesis
                )
            steps.append(
                TracedStep(
                    id=self._names[step],
                    premises=self._premises(step),
                    conclusion=self._start.hypothesis,
                    probability=step.probability,
                    rivals=tuple(Rival(self._facts_under(premises), share) for premises, share in step.rivals),
                    patterns=dict(zip(PATTERNS, probabilities.tolist(), strict=True)),
                    retrieved=tuple(retrieved),
                    cases=tuple(curriculum(retrieved, self._settings.cases_kept)),
                    prompt=None,
                )
            )
        return steps

    def _abduce(self, done: set[PlannedStep]) -> None:
        """Work back from the hypothesis to each goal that an abductive step left open and nothing has reached yet."""
        written = {step.conclusion for step in done}
        for step in reversed(self._planned):
            if step.missing is None or step.missing in written or self._ids[step.missing] in self._abduced:
                continue
            (known,) = step.premises - {step.missing}
            if self._ids[known] in self._texts and self._names[step] in self._texts:
                sources = (self._texts[self._ids[known]], self._texts[self._names[step]])
                below = tuple(self._texts[self._start.leaves[leaf]] for leaf in sorted(step.missing))
                request = Request(sources, lambda texts: prompts.abduction_prompt(texts[:1], texts[1]), "", below)
                (result,) = self._write([request])
                self._abduced[self._ids[step.missing]] = result
                self._texts[self._ids[step.missing]] = result.text

    def _write(self, requests: Sequence[Request]) -> list[Written]:
        return write(requests, models.generator(), self._settings.candidates)

    def _premises(self, step: PlannedStep) -> tuple[str, ...]:
        return tuple(self._ids[node] for node in _in_order(step.premises))

    def _sources(self, step: PlannedStep) -> tuple[str, ...]:
        return tuple(self._texts[node] for node in self._premises(step))

    def _leaves_outside(self, node: Group) -> tuple[str, ...]:
        return tuple(self._texts[leaf] for number, leaf in enumerate(self._start.leaves) if number not in node)

    def _facts_under(self, premises: frozenset[Group]) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(self._start.leaves[leaf] for leaf in sorted(node)) for node in _in_order(premises))


def conclude_last_step(explanation: Explanation) -> Written:
    """What the generator would have written where the tree has the hypothesis."""
    root, sentences = explanation.steps[-1], explanation.sentences
    request = _deduction(root, tuple(sentences[node] for node in root.premises), "", ())
    return write([request], models.generator(), explanation.settings.candidates)[0]


def _deduction(step: TracedStep, sources: tuple[str, ...], hypothesis: str, elsewhere: tuple[str, ...]) -> Request:
    """Ask for a step's conclusion: with its cases if it has any, or else as HiSCG does."""
    cases = [found.case for found in step.cases]
    make_prompt = partial(prompts.case_prompt, cases=cases) if cases else prompts.connection_prompt
    return Request(sources, make_prompt, hypothesis, elsewhere)


def _in_order(premises: frozenset[Group]) -> list[Group]:
    return sorted(premises, key=lambda node: (-len(node), min(node)))


def _premises_first(plan: Plan) -> Iterator[PlannedStep]:
    concluding = {step.conclusion: step for step in plan.steps}

    def visit(step: PlannedStep) -> Iterator[PlannedStep]:
        for premise in _in_order(step.premises):
            if len(premise) > 1:
                yield from visit(concluding[premise])
        yield step

    return visit(concluding[max(concluding, key=len)])
