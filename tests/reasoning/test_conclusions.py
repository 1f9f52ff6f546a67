import pytest

from workbench.cases.case import Case
from workbench.cases.prompts import abduction_prompt, case_prompt, connection_prompt, statement_prompt
from workbench.models.language.protocol import Candidate
from workbench.reasoning.conclusions import Request, write

PREMISES = ("Ana has 3 cats.", "A cat is a small pet.")
HYPOTHESIS = "Ana needs a small carrier."


class ScriptedGenerator:
    def __init__(self, *texts):
        self.beams = [Candidate(text, -0.01 * rank) for rank, text in enumerate(texts)]

    can_spell = staticmethod(str.isascii)
    follows_instructions = False

    def frame(self, prompt):
        return f"<{prompt}>"

    def generate(self, prompts, count):
        self.prompts = prompts
        return [self.beams for _ in prompts]


@pytest.mark.parametrize(
    "likelier",
    ["Ana has 3 cats.", HYPOTHESIS, "Ana has 4 small pets.", "Ana has 3 pets.", "Ana has 3 small stolen pets."],
    ids=["repeats a premise", "restates the hypothesis", "changes a number", "drops a needed word", "invents a word"],
)
def test_a_sound_conclusion_beats_a_likelier_one_that(likelier):
    generator = ScriptedGenerator(likelier, "ana has 3 small pets")
    (written,) = write([Request(PREMISES, connection_prompt, HYPOTHESIS)], generator, 2)
    assert (written.text, written.alternatives) == ("Ana has 3 small pets.", (likelier,))


@pytest.mark.parametrize(
    ("checked", "doubts", "chosen", "asked"),
    [(1, [9, 0, 0], 0, 0), (3, [0, 0, 0], 0, 1), (3, [9, 0, 0], 1, 2), (3, [9, 9, 0], 2, 3), (2, [1, 9, 0], 0, 2)],
)
def test_the_verifier_is_asked_only_while_another_conclusion_could_win(checked, doubts, chosen, asked):
    texts = ["Ana has 3 small pets.", "Ana has 3 pets, small.", "Ana has small pets, 3."]
    questions = []

    def doubt(text):
        questions.append(text)
        return doubts[texts.index(text)]

    request = Request(PREMISES, connection_prompt, HYPOTHESIS, doubt=doubt)
    (written,) = write([request], ScriptedGenerator(*texts), 3, checked)
    assert (written.text, questions) == (texts[chosen], texts[:asked])
    assert {written.text, *written.alternatives} == set(texts)


def test_a_sentence_about_something_else_loses_however_likely():
    generator = ScriptedGenerator()
    generator.beams = [Candidate("Metals conduct heat.", 0.0), Candidate("Ana has pets.", -3.0)]
    assert write([Request(PREMISES, connection_prompt)], generator, 2)[0].text == "Ana has pets."


@pytest.mark.parametrize(
    "make_prompt",
    [
        lambda texts: case_prompt(texts, [Case(("a", "b"), "c", "test")]),
        connection_prompt,
        lambda texts: abduction_prompt(texts[:1], texts[1]),
        lambda texts: statement_prompt(*texts),
    ],
    ids=["cases", "connection", "abduction", "statement"],
)
def test_each_generator_gets_its_own_wording_and_the_trace_has_it(make_prompt):
    generator, requests = ScriptedGenerator("Ana has pets."), [Request(PREMISES, make_prompt)]
    assert [write(requests, generator, 1)[0].prompt] == generator.prompts == [f"<{make_prompt(PREMISES)}>"]
    generator.follows_instructions = True
    (written,) = write(requests, generator, 1)
    assert [written.prompt] == generator.prompts
    assert all(part in written.prompt for part in (*PREMISES, "Reply with that sentence only."))
