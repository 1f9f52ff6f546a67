import json
import random

import pytest
import torch

from workbench import Reasoner, WorkbenchError
from workbench.data import starter
from workbench.evaluation.metrics import mean_percentages, score_tree
from workbench.proofs.notation import parse_steps
from workbench.proofs.tree import Tree
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.writer import conclude_last_step


def as_text(result):
    return [([result.sentences[node] for node in step.premises], step.conclusion) for step in result.steps]


def test_the_result_has_the_documented_shape(explanation, example):
    result = json.loads(json.dumps(explanation.to_dict()))
    assert (result["hypothesis"], result["facts"]) == (example.hypothesis, example.facts)
    assert result["verdict"] in {"supported", "doubtful", "unsupported"}
    assert Tree(tuple(parse_steps(result["proof"], example.hypothesis))).leaves == set(explanation.leaves)
    *inner, root = result["steps"]
    assert inner
    assert (root["id"], root["conclusion"], root["prompt"]) == ("hypothesis", example.hypothesis, None)
    for step in result["steps"]:
        assert 0 <= step["validity"] <= 1
        assert sum(step["patterns"].values()) == pytest.approx(1, abs=1e-3)
        assert len(step["retrieved"]) == 10
        assert [case["entropy"] for case in step["cases"]] == sorted(case["entropy"] for case in step["retrieved"])[-3:]
    for step in inner:
        places = [step["prompt"].index(case["conclusion"]) for case in step["cases"]]
        assert places == sorted(places)


def test_the_prompt_shown_is_the_prompt_given(reasoner, example, monkeypatch):
    from workbench.reasoning import models

    given, generate = [], models.generator().generate
    monkeypatch.setattr(models.generator(), "generate", lambda texts, n: given.extend(texts) or generate(texts, n))
    result = reasoner.prove(example.hypothesis, example.facts)
    assert {step.prompt for step in result.steps[:-1]} <= set(given)


@pytest.mark.parametrize("method", ["full", "hiscg", "cbd"])
def test_the_order_of_the_facts_changes_nothing(method):
    for problem in starter.examples()[::10]:
        facts = list(problem.facts.values())
        shuffled = random.Random(0).sample(facts, len(facts))
        first, second = (Reasoner(method).prove(problem.hypothesis, each) for each in (facts, shuffled))
        assert as_text(first) == as_text(second)
        assert [step.validity for step in first.steps] == [step.validity for step in second.steps]


def test_hiscg_uses_no_cases(example):
    result = Reasoner("hiscg").prove(example.hypothesis, example.facts, use_all=True)
    assert all(not step.cases and len(step.premises) == 2 for step in result.steps)
    assert all("connection: " in step.prompt for step in result.steps[:-1])


def test_abduced_conclusions_come_from_the_abduction_prompt():
    reasoner = Reasoner("hiscg", top_p=0.01, abductive_top_p=1.0)
    results = [reasoner.prove(problem.hypothesis, problem.facts, True) for problem in starter.examples()[:3]]
    abduced = [step for result in results for step in result.steps if step.abduced]
    assert abduced
    assert all(step.prompt.startswith("missing connection: ") for step in abduced)


@pytest.mark.parametrize("count", [1, 2, 3, 14])
def test_use_all_uses_every_fact_even_repeats(reasoner, count):
    facts = (starter.corpus()[:7] * 2)[:count]
    result = reasoner.prove("Something follows.", facts, use_all=True)
    assert result.tree.leaves == set(result.facts)


@pytest.mark.parametrize("facts", [["the"], ["Ice is cold."] * 3, ["東京は首都です", "日本は国です"]])
def test_odd_facts_still_give_a_tree(reasoner, facts):
    assert reasoner.prove("Ice is cold.", facts).tree.leaves


def test_finds_the_leaves_among_hundreds_of_facts(reasoner, example):
    wanted = {example.facts[leaf] for leaf in example.reference().leaves}
    for facts, kept in ((starter.corpus(), len(starter.corpus())), (Corpus.of(starter.corpus()), 25)):
        result = reasoner.prove(example.hypothesis, facts)
        assert len(result.facts) == kept
        assert len(wanted & {result.facts[leaf] for leaf in result.leaves}) >= 2


def test_the_threshold_and_the_depth_limit_apply(example):
    assert len(Reasoner(fact_threshold=1.0).prove(example.hypothesis, example.facts).leaves) == 1
    assert len(Reasoner(max_depth=1).prove(example.hypothesis, example.facts).steps) == 1


@pytest.mark.parametrize("name", ["Zoë McAllister", "R2-D2", "Łukasz", "<b>", "東京"])
def test_names_numbers_and_symbols_survive(reasoner, name):
    facts = [f"{name} is a kind of courier.", "A courier earns $12.50 at 40 °C.", "Whoever earns $12.50 pays tax."]
    request = reasoner.prove(f"{name} pays tax.", facts[:2], use_all=True)
    assert f"{name} earns $12.50 at 40 °C" in conclude_last_step(request).text


def test_the_tree_grows_and_only_the_last_state_is_finished(reasoner, example, explanation):
    states = list(reasoner.stream(example.hypothesis, example.facts))
    sizes = [len(state.steps) for state in states]
    assert sizes == sorted(sizes)
    assert len(set(sizes)) > 2
    assert [state.finished for state in states] == [False] * (len(states) - 1) + [True]
    assert states[-1].to_dict() == explanation.to_dict()


def test_a_question_and_its_answer_become_a_statement(reasoner):
    assert reasoner.statement("Which city does Ana live in?", "Lisbon") == "Ana lives in Lisbon."


def test_accuracy_on_the_starter_examples_has_not_collapsed(reasoner):
    scores = [score_tree(reasoner.prove(each.hypothesis, each.facts).proof, each) for each in starter.examples()]
    assert mean_percentages(scores)["leaves_f1"] > 85
    assert mean_percentages(scores)["steps_f1"] > 35


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"method": "best"}, "no method"), ({"beam": 2}, "no setting"), ({"beam_size": 0}, "from 1 to 50")],
)
def test_bad_settings_are_refused(arguments, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Reasoner(**arguments)


def test_a_tree_that_the_verifier_rejects_gives_way_to_another(example, monkeypatch):
    from workbench.reasoning import models

    def leaves_and_shape(**settings):
        tree = Reasoner(conclusions_checked=1, **settings).prove(example.hypothesis, example.facts)
        return [step.premises for step in tree.steps], sorted(tree.premises_of(tree.steps[-1]))

    first, last_premises = leaves_and_shape(trees_checked=1)
    monkeypatch.setattr(models.verifier(), "validity", lambda claims: [1.0] * len(claims))
    assert leaves_and_shape(trees_checked=3)[0] == first
    monkeypatch.setattr(
        models.verifier(), "validity", lambda claims: [float(sorted(given) != last_premises) for given, _ in claims]
    )
    assert leaves_and_shape(trees_checked=3)[0] != first


def test_both_controllers_have_an_equal_say(example):
    def log_odds(**settings):
        scores = Reasoner(**settings).prove(example.hypothesis, example.facts).fact_scores
        return torch.tensor([scores[node] for node in example.facts]).logit()

    alone = log_odds(ensemble=False), log_odds(hierarchical=False)
    assert not torch.allclose(*alone, atol=0.1)
    assert torch.allclose(log_odds(), sum(alone) / 2, atol=0.05)
