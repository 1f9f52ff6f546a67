"""What went wrong in a tree, step by step: HiSCG's five errors (section 6.4), and six more."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.evaluation.metrics import Marking
from workbench.evaluation.predictions import Attempt
from workbench.proofs.notation import PROOF_PREFIX, parse_steps
from workbench.proofs.step import ROOT, Step, is_fact, leaves_below
from workbench.proofs.words import canonical, content_stems, repeats_a_premise, stem, token_f1, words
from workbench.reasoning.trace import verdict_of

FLAGS = {
    "missing_leaf": "A gold fact was on offer, and the tree leaves it out.",
    "wrong_step": "The right leaves, in the wrong combination.",
    "repeated_premise": "An intermediate has the very words of one of its premises.",
    "dropped_detail": "An intermediate loses a detail of its premises that is needed later.",
    "hallucination": "An intermediate says something that is in none of its premises.",
    "distractor_used": "A step uses a fact that the gold tree does not.",
    "retrieval_miss": "A gold fact was never retrieved, so no reasoning could have used it.",
    "early_hypothesis": "An intermediate already states the hypothesis.",
    "invalid_step": "The verifier does not accept a step.",
    "malformed": "The proof is not a well-formed tree.",
    "valid_alternative": "The tree differs from the gold one, yet every step verifies.",
}
NEED_THE_VERIFIER = ("invalid_step", "valid_alternative")
# Words that join clauses or hedge, which a conclusion may gain or lose without changing what it is about.
_JOINING = content_stems(
    "kind type example if then when as so because since which who what there they them their its this these those "
    "by for from with at into or both also can could would may might has have had do does did been being use using "
    "something someone thing object usually often sometimes some all each cause mean result due than such "
    "he she him her his lead led make made through together between during while where only other another "
    "else occur happen become became get similar combine two one way able must should about like"
)
# Forms that the stemmer does not bring back to their word.
_FORMS = words(
    "leaves/leaf halves/half wolves/wolf calves/calf knives/knife shelves/shelf mice/mouse feet/foot "
    "teeth/tooth geese/goose children/child men/man women/woman people/person fungi/fungus nuclei/nucleus "
    "bacteria/bacterium larvae/larva gases/gas ate/eat eaten/eat grew/grow grown/grow froze/freeze frozen/freeze "
    "broke/break broken/break fell/fall fallen/fall rose/rise risen/rise took/take taken/take gave/give given/give "
    "saw/see seen/see found/find built/build lost/lose kept/keep held/hold threw/throw thrown/throw dying/die"
)
_IRREGULAR = dict(zip(_FORMS[::2], _FORMS[1::2], strict=True))


@dataclass(frozen=True)
class Finding:
    name: str  # of a flag, or of the figure that lost a point
    step: int | None  # its position in the proof; None where no one step is at fault
    text: str


def find_flags(attempt: Attempt, marking: Marking, validity: Sequence[float | None] | None = None) -> list[Finding]:
    """`validity` has the verifier's figure for each step, once it has run."""
    found = [*_malformed(attempt), *_wording(attempt, marking, validity)]
    if attempt.gold.proof:
        found += _choices(attempt, marking)
    for at, figure in enumerate(validity or ()):
        if figure is not None and verdict_of(figure) != "supported":
            found.append(Finding("invalid_step", at, f"The verifier gives this step a validity of {figure:.2f}."))
    sound = validity and None not in validity and not any(f.name in ("invalid_step", "malformed") for f in found)
    if sound and attempt.gold.proof and not marking.scores().overall_all_correct:
        found.append(Finding("valid_alternative", None, FLAGS["valid_alternative"]))
    return found


def _malformed(attempt: Attempt) -> Iterator[Finding]:
    for segment in attempt.proof.strip().removeprefix(PROOF_PREFIX.strip()).split(";"):
        if segment.strip() and not parse_steps(segment, ""):
            yield Finding("malformed", None, f"The scorer skips “{segment.strip()}”, which is not a step.")
    worked = list(attempt.worked_steps())
    steps = [step for step, _ in worked]
    if all(step.id != ROOT for step in steps):
        yield Finding("malformed", None, "No step concludes the hypothesis.")
    for at, (step, premises) in enumerate(worked):
        unknown = dict.fromkeys(node for node, text in zip(step.premises, premises, strict=True) if text is None)
        faults = [f"It cites “{node}”, which is neither a fact nor an earlier conclusion." for node in unknown]
        if len(set(step.premises)) < len(step.premises):
            faults.append("It cites one premise twice.")
        if is_fact(step.id) or any(earlier.id == step.id for earlier in steps[:at]):
            faults.append(f"It concludes {step.id}, a name that is already taken.")
        if not step.conclusion:
            faults.append("Its conclusion is empty, or has a colon, which the scorer reads as empty.")
        if step.id != ROOT and not any(step.id in later.premises for later in steps[at + 1 :]):
            faults.append("No later step uses its conclusion.")
        yield from (Finding("malformed", at, fault) for fault in faults)


def _choices(attempt: Attempt, marking: Marking) -> Iterator[Finding]:
    """The flags about which facts were used, and how they were combined."""
    gold = attempt.gold
    wanted = {canonical(text): text for text in leaf_texts(gold.proof, gold.facts)}
    cited = [[attempt.facts.get(node) for node in step.premises if is_fact(node)] for step, _ in attempt.worked_steps()]
    used = {canonical(text) for texts in cited for text in texts if text}
    for at, texts in enumerate(cited):
        for text in texts:
            if text and canonical(text) not in wanted:
                yield Finding("distractor_used", at, f"The gold tree does not use “{text}”.")
    offered = set(map(canonical, attempt.facts.values())) if wanted.keys() - used else set()
    for key, text in wanted.items():
        if key not in used:
            where = _step_that_needs(text, attempt, marking)
            if key in offered:
                yield Finding("missing_leaf", where, f"The tree leaves out “{text}”.")
            else:
                yield Finding("retrieval_miss", where, f"“{text}” was not retrieved.")
    if used != wanted.keys():
        return
    if marking.our_leaves != marking.gold_leaves:
        # A fact's twin, with another id or punctuation, costs points but is no error of reasoning.
        respelled = {node: wanted.get(canonical(text), text) for node, text in attempt.facts.items()}
        marking = replace(attempt, own_facts=respelled).marking()
    # The scorer's alignment can't match some gold trees even with themselves.
    if _shape(marking.predicted) != _shape(marking.reference):
        for at, signature in enumerate(marking.our_steps):
            if signature not in marking.gold_steps:
                yield Finding("wrong_step", at, "The leaves are right, but the gold tree does not combine them so.")


def leaf_texts(proof: str, facts: Mapping[str, str]) -> list[str]:
    nodes = (node for step in parse_steps(proof, "") for node in step.premises)
    return list(dict.fromkeys(facts[node] for node in nodes if node in facts))


def _shape(steps: Sequence[Step]) -> list[list[list[str]]]:
    below = leaves_below(steps)
    return sorted(sorted(sorted(below.get(node, [node])) for node in step.premises) for step in steps)


def _step_that_needs(fact: str, attempt: Attempt, marking: Marking) -> int | None:
    """The first step that is aligned to a gold step over `fact`."""
    below = leaves_below(parse_steps(attempt.gold.proof, ""))
    for at, step in enumerate(marking.predicted):
        match = marking.alignment[step.id]
        if match and any(attempt.gold.facts.get(node) == fact for node in below[match.id]):
            return at
    return None


def _wording(attempt: Attempt, marking: Marking, validity: Sequence[float | None] | None) -> Iterator[Finding]:
    """The flags about the text of intermediates. What the gold conclusion also says or omits is not held against it."""
    hypothesis = attempt.gold.hypothesis
    worked = list(attempt.worked_steps())
    below = leaves_below(step for step, _ in worked)
    ours, theirs = leaves_below(marking.predicted), leaves_below(marking.reference)
    for at, (step, given) in enumerate(worked):
        premises = [text for text in given if text is not None]
        if step.id == ROOT or not step.conclusion:
            continue
        match = marking.alignment[step.id]
        twin = match.conclusion if match and match.id != ROOT and ours[step.id] == theirs[match.id] else None
        if _states(step.conclusion, hypothesis) and not (twin and _states(twin, hypothesis)):
            yield Finding("early_hypothesis", at, "It states the hypothesis before the tree is finished.")
        if repeats_a_premise(step.conclusion, premises):
            yield Finding("repeated_premise", at, "It only repeats one of its premises.")
            continue
        if len(premises) < len(given):
            continue
        said, known = _topics(step.conclusion), _topics(*premises)
        invented = said - known - _topics(twin or "")
        # One new word in a step that verifies is mostly a paraphrase: "soluble", then "dissolves".
        verifies = validity and verdict_of(validity[at] or 0) == "supported"
        if len(invented) > (1 if verifies else 0):
            yield Finding("hallucination", at, f"No premise has {_quoted(invented, [step.conclusion])}.")
        others = [attempt.facts.get(node, "") for leaves in below.values() for node in leaves - below[step.id]]
        needed = _topics(hypothesis) - _topics(*others)
        if dropped := (known - said) & needed & _topics(twin or hypothesis):
            text = f"It loses {_quoted(dropped, premises)}, which the hypothesis needs and no other fact supplies."
            yield Finding("dropped_detail", at, text)


def _states(sentence: str, hypothesis: str) -> bool:
    return content_stems(sentence) == content_stems(hypothesis) and token_f1(sentence, hypothesis) >= 0.8


def _topics(*sentences: str) -> frozenset[str]:
    return content_stems(" ".join(map(_regular, words(" ".join(sentences))))) - _JOINING


def _regular(word: str) -> str:
    return _IRREGULAR.get(word, word)


def _quoted(stems: frozenset[str], sentences: Sequence[str]) -> str:
    spelled = {stem(_regular(word)): word for word in words(" ".join(sentences))}
    return ", ".join(f"“{word}”" for root, word in spelled.items() if root in stems)
