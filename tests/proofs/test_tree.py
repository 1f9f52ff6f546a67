import pytest

from workbench import WorkbenchError
from workbench.proofs.notation import parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.tree import Tree


def tree(proof):
    return Tree(tuple(parse_steps(proof, "H")))


def test_a_node_may_feed_two_steps():
    reused = tree("sent1 & sent2 -> int1: a; int1 & sent3 -> int2: b; int1 & int2 -> hypothesis;")
    assert reused.leaves_of["int2"] == reused.leaves == {"sent1", "sent2", "sent3"}
    assert reused.depth_of == {"hypothesis": 0, "int1": 1, "int2": 1, "sent1": 2, "sent2": 2, "sent3": 2}


@pytest.mark.parametrize(
    ("proof", "cause"),
    [
        ("", "must end"),
        ("sent1 -> int1: a", "must end"),
        ("int1 & sent1 -> int1: a; int1 -> hypothesis", "before concluding"),
        ("sent1 -> int1: a; sent2 -> int1: b; int1 -> hypothesis", "twice"),
        ("sent1 & sent1 -> hypothesis", "different"),
        ("sent1 -> int1: a; sent2 -> hypothesis", "does not lead"),
    ],
)
def test_an_ill_formed_tree_cannot_be_made(proof, cause):
    with pytest.raises(WorkbenchError, match=cause):
        tree(proof)


def test_a_reference_is_repaired():
    problem = Problem("id", "H", {}, "sent1 -> int1: a; sent2 & sent2 -> hypothesis")
    assert problem.reference() == tree("sent2 -> hypothesis")
