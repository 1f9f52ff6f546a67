"""Random sequences of edits, with the real controller and quick stand-ins for the generator and the verifier."""

import json
import random
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench import Reasoner, Session, WorkbenchError
from workbench.figures.formats import export
from workbench.models.generator import Candidate
from workbench.proofs.step import PATTERNS, ROOT
from workbench.reasoning import automatic, edits, manual, models, pasted, planner
from workbench.reasoning.trace import Steering
from workbench.reasoning.workspace import VERSION, Workspace
from workbench.ui.explain import views
from workbench.ui.explain.desk import Desk

FIXTURES = Path(__file__).parent / "workspaces"
FACTS = ["A wren is a bird.", "Birds lay eggs.", "Eggs need nests.", "Nests are built.", "Fish swim."]
TEXTS = ["Zoë <b>sings</b>; a & b -> c: d", "Wrens nest.", "Birds lay eggs.", ""]


@pytest.fixture(scope="module")
def quick_models():
    def generate(prompts, count):
        return [[Candidate(f"birds {zlib.crc32(p.encode())} way {n}", -n) for n in range(count)] for p in prompts]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(models.generator(), "generate", generate)
        patch.setattr(models.verifier(), "validity", lambda steps: [len(text) % 10 / 10 for _, text in steps])
        yield


def random_move(tree, rng):
    node, other = (rng.choice([*tree.sentences, *tree.step_of, "int99"]) for _ in range(2))
    step = rng.choice([*tree.step_of, ROOT])
    fact, goal = rng.choice([*tree.facts, "sent99"]), rng.choice([*tree.open_goals, ROOT])
    text, on = rng.choice(TEXTS), rng.random() < 0.6
    return rng.choice(
        [
            (edits.add_facts, [text]),
            (edits.edit_fact, fact, text),
            (edits.enable_fact, fact, not on),
            (edits.require_fact, fact, on),
            (edits.delete_fact, fact),
            (edits.edit_hypothesis, text),
            (edits.lock, step, on),
            (edits.delete_step, step),
            (edits.delete_step, step),
            (edits.clear_steps,),
            (edits.teach, step),
            (manual.reword, node, text),
            (manual.steer, step, Steering(rng.choice(PATTERNS), rng.randrange(4))),
            (lambda tree: manual.accept(tree, manual.draft(tree, [node, other]), text or None),),
            (manual.conclude, [node, other], goal),
            (manual.assume, node, text, goal),
            (manual.supply, goal, node),
            (pasted.paste, f"{fact} & {node} -> int1: x; int1 -> hypothesis;"),
            (automatic.take_step,),
            (automatic.finish,),
            (automatic.regenerate,),
            (automatic.explain,),
            (automatic.switch_to, rng.randrange(3)),
        ]
    )


def held(tree, holds):
    """The premises and wording of some steps. The last step's wording is the hypothesis."""
    return {step.id: (step.premises, step.id == ROOT or step.conclusion) for step in tree.steps if holds(step)}


@pytest.mark.parametrize("seed", range(25))
def test_any_sequence_of_moves_keeps_every_promise(seed, quick_models):
    rng = random.Random(seed)
    reasoner = Reasoner(rng.choice(["full", "hiscg"]))
    session = Session(reasoner.prove("A wren builds nests.", FACTS, use_all=seed % 5 == 0))
    states, desk = [session.workspace], Desk()
    desk.session = session
    for _ in range(25):
        before = session.tree
        move, *arguments = random_move(before, rng)
        try:
            tree = session.do(move, *arguments)
        except WorkbenchError:
            assert session.workspace is states[-1]
            continue
        if session.workspace is not states[-1]:
            states.append(session.workspace)

        known = {*tree.facts, *tree.goals}
        for step in tree.steps:
            assert set(step.premises) <= known and step.id not in known
            known.add(step.id)
        assert tree.verdict == "unsupported" or (tree.tree.leaves <= set(tree.enabled) and not tree.assumed)
        if move is not edits.lock:
            assert held(tree, lambda step: step.locked) == held(before, lambda step: step.locked)
        if move in (automatic.regenerate, automatic.finish, automatic.explain):
            assert not tree.stale
        if move in (automatic.finish, automatic.explain):
            assert not tree.open_goals
        if move is automatic.regenerate and not before.goals:
            kept = held(before, lambda step: step.own)
            assert {node: text for node, (_, text) in kept.items()}.items() <= {
                node: text for node, (_, text) in held(tree, lambda step: step.own).items()
            }.items()
        assert Workspace.from_json(session.workspace.to_json()) == session.workspace
        assert views.render_panels(desk)
        with suppress(WorkbenchError):
            assert all(set(each.premises) <= tree.sentences.keys() - tree.off for each in planner.suggest(tree))

    for state in reversed(states[:-1]):
        session.undo()
        assert session.workspace == state
    for state in states[1:]:
        session.redo()
        assert session.workspace == state


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_released_format_opens_whole(version):
    workspace = Session.open(FIXTURES / f"version{version}.json").workspace
    tree = workspace.tree
    assert tree.hypothesis == "A wren builds nests."
    assert (tree.off, tree.required, tree.settings.beam_size) == ({"sent4"}, {"sent3"}, 5)
    assert [(step.id, step.premises, step.locked) for step in tree.steps] == [
        ("int1", ("sent1", "sent2"), True),
        (ROOT, ("int1", "int2"), False),
    ]
    assert tree.goals == {"int2": "Whatever lays eggs builds nests."}
    assert [case.conclusion for case in tree.own_cases] == ["Every wren lays eggs."]
    assert tree.step_of["int1"].steering.pattern == "if_then"
    assert not tree.stale
    assert workspace.notes == "Zoë's note"
    assert workspace.before.finished


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value[:2])) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


STORED = (FIXTURES / "version1.json").read_text(encoding="utf-8")
ODD = [None, -1, 1e308, True, "", "int1", "sent9", ROOT, "\x00<b>", [], ["int1"], [[]], {}, {"sent1": "a"}, {"a": 1}]


@settings(max_examples=300)
@given(st.sampled_from(list(places(json.loads(STORED)))[1:]), st.sampled_from([*ODD, ...]))
def test_a_damaged_workspace_opens_and_draws_or_is_refused_in_one_line(path, value):
    parent = document = json.loads(STORED)
    for key in path[:-1]:
        parent = parent[key]
    parent.pop(path[-1]) if value is ... else parent.__setitem__(path[-1], value)
    desk = Desk()
    try:
        desk.session = Session(Workspace.from_json(json.dumps(document)))
    except WorkbenchError as error:
        assert "\n" not in str(error)
    else:
        assert views.render_panels(desk)
        assert export(desk.tree, "json")


@pytest.mark.parametrize("text", ["", "[]", "{" * 100_000, STORED[:-20], '{"format": 1}'], ids=range(5))
def test_what_is_no_workspace_is_refused(text):
    with pytest.raises(WorkbenchError, match="not a workspace"):
        Workspace.from_json(text)


def test_a_file_saved_again_by_windows_opens(tmp_path):
    (tmp_path / "saved.json").write_text(STORED, encoding="utf-16", newline="\r\n")
    assert Session.open(tmp_path / "saved.json").workspace == Workspace.from_json(STORED)


def test_notes_that_could_not_be_stored_are_refused():
    with pytest.raises(WorkbenchError, match="limit"):
        replace(Workspace.from_json(STORED), notes="x" * 30_000)
