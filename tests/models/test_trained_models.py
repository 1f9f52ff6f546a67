import pytest
import torch

from workbench.data import starter
from workbench.models.controller.controller import node_masks
from workbench.models.controller.panel import Panel
from workbench.models.controller.reading import read, stack
from workbench.models.controller.steps import next_moves
from workbench.models.protonet import in_another_premise
from workbench.paths import CHECKPOINTS
from workbench.proofs.step import PATTERNS
from workbench.reasoning import models


def reading_of(sentences):
    return read(models.encoder(True).encode(sentences), models.controller(True).lexicon)


def test_checkpoints_have_cards_and_fit_the_budget():
    sizes = [file.stat().st_size for file in CHECKPOINTS.rglob("*") if file.is_file()]
    assert max(sizes) < 45e6
    assert sum(sizes) < 80e6
    assert all((folder / "README.md").is_file() for folder in CHECKPOINTS.iterdir())


def test_the_encoder_ignores_case_and_punctuation():
    first, second = models.encoder(True).embed(["Ice is cold; hard.", "ice is cold / hard"])
    assert torch.allclose(first, second, atol=1e-6)


def test_the_hierarchical_encoder_sets_leaves_further_above_distractors():
    def margin(encoder):
        total = 0
        for problem in starter.examples():
            goal, *facts = encoder.embed([problem.hypothesis, *problem.facts.values()])
            is_leaf = torch.tensor([node in problem.reference().leaves for node in problem.facts])
            cosines = torch.stack(facts) @ goal
            total += cosines[is_leaf].mean() - cosines[~is_leaf].mean()
        return total

    assert margin(models.encoder(True)) > margin(models.encoder(False))


def test_fact_scores_follow_the_facts_when_they_are_reordered(example):
    facts, controller = list(example.facts.values()), models.controller(True)
    forwards, backwards = (
        controller.judge_facts(reading_of([example.hypothesis, *f]))[0].sigmoid() for f in (facts, facts[::-1])
    )
    assert torch.allclose(forwards, backwards.flip(0), atol=1e-4)


def test_padding_changes_no_score(example):
    whole = reading_of([example.hypothesis, *example.facts.values()])
    part, scorer = whole.select([0, 1, 2, 3]), models.controller(True).facts[0]
    alone, padded = (scorer.fact_logits(scorer.reader(stack(batch)))[0, :3] for batch in ([part], [part, whole]))
    assert torch.allclose(alone, padded, atol=1e-4)


@pytest.mark.parametrize(
    ("premises", "pattern"),
    [
        (("A wren is a kind of bird.", "Birds have feathers."), "substitution"),
        (("The kettle is red.", "The kettle is heavy."), "conjunction"),
        (("If the oven is on, then the kitchen is warm.", "The oven is on."), "if_then"),
    ],
)
def test_the_protonet_names_plain_patterns(premises, pattern):
    probabilities = models.protonet().probabilities(models.protonet().embed([premises]))[0]
    assert PATTERNS[probabilities.argmax()] == pattern


def test_only_tokens_of_two_premises_are_marked():
    assert in_another_premise([1, 5, 5, 6, 0, 6, 7, 0], separator=0) == [0, 0, 0, 1, 0, 1, 0, 0]


def test_the_verifier_tells_entailment_from_contradiction():
    premises = ["A wren is a bird", "Birds lay eggs"]
    follows, contradicts = models.verifier().validity(
        [(premises, "A wren lays eggs"), (premises, "A wren lays no eggs")]
    )
    assert follows > 0.5 > contradicts


def test_a_conclusion_about_something_else_is_never_supported():
    premises = [
        "The door of the washing machine is shut.",
        "The washing machine's tap is open.",
        "The washing machine starts if its door is shut and its tap is open, and won't start otherwise.",
    ]
    assert models.verifier().validity([(premises, "Biscuit is not allowed in the cafe.")])[0] <= 0.25


def test_the_ensembles_give_the_mean_of_their_members(example):
    reading, controller = reading_of([example.hypothesis, *example.facts.values()]), models.controller(True)
    scores, sets, probabilities = Panel([(controller, reading)]).leaf_sets(0.0, 8)
    graphs = [(scorer, scorer.reader(stack([reading]))) for scorer in controller.facts]
    facts = torch.cat([scorer.fact_logits(graph) for scorer, graph in graphs])
    wholes = torch.cat([scorer.set_logits(graph, sets[None]) for scorer, graph in graphs])
    assert torch.allclose(scores, facts.mean(0).sigmoid(), atol=1e-4)
    assert torch.allclose(probabilities, wholes.mean(0).softmax(0), atol=1e-4)

    leaves, moves = reading.select([0, 1, 2, 3, 4]), next_moves(3)
    states = [[{0, 1}, {2}, {3}], [{0}, {1, 3}, {2}]]
    steps = [scorer(scorer.reader(stack([leaves])), node_masks(states, 4), moves)[0] for scorer in controller.steps]
    assert torch.allclose(controller.move_scorer(leaves)(states, moves), torch.stack(steps).mean(0), atol=1e-4)
