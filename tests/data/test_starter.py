from collections import Counter

from workbench.data import bank, starter
from workbench.proofs.step import PATTERNS
from workbench.proofs.words import canonical


def test_examples_have_trees_whose_leaves_are_in_the_corpus():
    examples, corpus = starter.examples(), set(starter.corpus())
    assert len(examples) >= 20
    assert {example.id.split("-")[0] for example in examples} == {"science", "everyday", "legal", "troubleshooting"}
    for example in examples:
        assert {example.facts[leaf] for leaf in example.reference().leaves} <= corpus


def test_cases_cover_the_patterns():
    counts = Counter(pattern for _, _, pattern in starter.labelled_steps())
    assert all(counts[pattern] >= 50 for pattern in PATTERNS)


def test_no_example_step_is_trained_on():
    trained = {canonical(text) for _, text, _ in starter.labelled_steps()}
    trained |= {canonical(text) for problem in starter.training_problems() for _, text in problem.worked_steps()}
    assert not trained & {canonical(text) for problem in starter.examples() for _, text in problem.worked_steps()}


def test_every_pattern_label_points_at_a_step(real_bank):
    for split, count in (("train", 2400), ("dev", 275)):
        problems, labels = bank.load_split(split, 1), bank.pattern_labels(split)
        steps = {(problem.id, at) for problem in problems for at, _ in enumerate(problem.worked_steps())}
        assert len(labels.keys() & steps) == len(labels) == count
