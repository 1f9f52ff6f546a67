import pytest

from workbench.cases.prompts import connection_prompt
from workbench.models.generator import Candidate
from workbench.reasoning.conclusions import Request, write

PREMISES = ("Ana has 3 cats.", "A cat is a small pet.")
HYPOTHESIS = "Ana needs a small carrier."


class ScriptedGenerator:
    def __init__(self, *texts):
        self.beams = [Candidate(text, -0.01 * rank) for rank, text in enumerate(texts)]

    can_spell = staticmethod(str.isascii)

    def generate(self, prompts, count):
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
