"""Why a tree lost each point, read from the scorer's own working."""

from collections.abc import Iterator

from workbench.evaluation.flags import Finding
from workbench.evaluation.metrics import Marking, normalised, token_judge
from workbench.evaluation.predictions import Attempt
from workbench.proofs.notation import parse_steps
from workbench.proofs.step import is_fact
from workbench.proofs.words import canonical, token_f1


def lost_points(attempt: Attempt, marking: Marking) -> list[Finding]:
    """A figure is below 100 exactly when some finding has its name: leaves, steps or intermediates."""
    return [*_leaves(attempt, marking), *_steps(marking), *_intermediates(marking)]


def _leaves(attempt: Attempt, marking: Marking) -> Iterator[Finding]:
    gold = attempt.gold
    missed = {
        key: gold.facts[node]
        for written, marked in zip(parse_steps(gold.proof, ""), marking.reference, strict=True)
        for node, key in zip(written.premises, marked.premises, strict=True)
        if is_fact(node) and key not in marking.our_leaves
    }
    twins, seen = set(map(canonical, missed.values())), set(marking.gold_leaves)
    for at, (written, marked) in enumerate(zip(parse_steps(attempt.proof, ""), marking.predicted, strict=True)):
        for node, key in zip(written.premises, marked.premises, strict=True):
            if not is_fact(node) or key in seen:
                continue
            seen.add(key)
            if node not in attempt.facts:
                yield Finding("leaves", at, f"Extra: {node}, which is not among the facts.")
            elif canonical(attempt.facts[node]) in twins:
                text = "has a gold leaf's words, but another id or spelling, so the scorer counts it as another fact"
                yield Finding("leaves", at, f"Extra: “{attempt.facts[node]}” {text}.")
            else:
                yield Finding("leaves", at, f"Extra: “{attempt.facts[node]}”")
    yield from (Finding("leaves", None, f"Missed: “{text}”") for text in missed.values())


def _steps(marking: Marking) -> Iterator[Finding]:
    for at, (step, signature) in enumerate(zip(marking.predicted, marking.our_steps, strict=True)):
        match = marking.alignment[step.id]
        if match is None:
            yield Finding("steps", at, "It shares no leaf with any gold step.")
        elif signature not in marking.gold_steps:
            yield Finding("steps", at, f"Its premises are not gold step {marking.reference.index(match) + 1}'s.")
        elif (first := marking.our_steps.index(signature)) < at:
            yield Finding("steps", at, f"It makes the same gold step as step {first + 1}, which counts once.")
    for at, signature in enumerate(marking.gold_steps):
        if signature not in marking.our_steps or marking.gold_steps.index(signature) < at:
            yield Finding("steps", None, f"No step matches gold step {at + 1}.")


def _intermediates(marking: Marking) -> Iterator[Finding]:
    position = {step.id: at for at, step in enumerate(marking.predicted)}
    judged = {text: node for node, text in marking.texts.items()}
    for node, text in marking.texts.items():
        at, match = position[node], marking.alignment[node]
        if judged[text] != node:
            yield Finding(
                "intermediates", at, f"It has the text of step {position[judged[text]] + 1}, which counts once."
            )
        elif match is None:
            yield Finding("intermediates", at, "It has no gold conclusion to be judged against.")
        elif text not in marking.accepted:
            number = marking.reference.index(match) + 1
            figure = f" (token F1 {token_f1(text, normalised(match.conclusion)):.2f})" * (marking.judge is token_judge)
            yield Finding("intermediates", at, f"Its conclusion is too far from gold step {number}'s{figure}.")
    credited = set(marking.accepted.values())
    for at, step in enumerate(marking.reference):
        if normalised(step.conclusion) not in credited:
            yield Finding("intermediates", None, f"No accepted conclusion stands for gold step {at + 1}'s.")
        credited.discard(normalised(step.conclusion))
