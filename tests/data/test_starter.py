from collections import Counter

from workbench.data import bank, starter
from workbench.experiments import verdicts
from workbench.proofs.step import PATTERNS
from workbench.proofs.words import content_stems


def test_examples_have_trees_whose_leaves_are_in_the_corpus():
    examples, corpus = starter.examples(), set(starter.corpus())
    assert len(examples) >= 20
    assert {example.id.split("-")[0] for example in examples} == {"science", "everyday", "legal", "troubleshooting"}
    for example in examples:
        assert {example.facts[leaf] for leaf in example.reference().leaves} <= corpus


def test_cases_cover_the_patterns():
    counts = Counter(pattern for _, _, pattern in starter.labelled_steps())
    assert all(counts[pattern] >= 50 for pattern in PATTERNS)


def test_no_conclusion_that_is_measured_is_trained_on():
    def conclusions(problems):
        return [text for problem in problems for _, text in problem.worked_steps()]

    steps = [*starter.labelled_steps(), *starter.training_steps()]
    steps += [*starter.contrasts("contrasts"), *starter.contrasts("harder_contrasts")]
    trained = {
        content_stems(text) for text in (*(text for _, text, _ in steps), *conclusions(starter.training_problems()))
    }
    measured = conclusions([*starter.examples(), *starter.everyday_problems()])
    measured += [hypothesis for split in ("tune", "test") for _, _, hypothesis, _ in verdicts.problems(split)]
    assert [text for text in measured if content_stems(text) in trained] == []


def test_every_pattern_label_points_at_a_step(real_bank):
    for split, count in (("train", 2400), ("dev", 275)):
        problems, labels = bank.load_split(split, 1), bank.pattern_labels(split)
        steps = {(problem.id, at) for problem in problems for at, _ in enumerate(problem.worked_steps())}
        assert len(labels.keys() & steps) == len(labels) == count
