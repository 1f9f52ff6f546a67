import pytest

from workbench.data import starter
from workbench.data.language import NOTE, language_note


@pytest.mark.parametrize(
    "sentences",
    [
        ["Die Katze frisst.", "Die Katze ist ein Tier.", "Tiere fressen gern."],
        ["Le chat mange.", "Le chat est un animal.", "Les animaux mangent."],
        ["El hielo es frío.", "El hielo es agua."],
        ["Een kat is een dier."],
        ["氷は冷たい。"],
        ["Вода кипит при ста градусах."],
        ["Les oiseaux pondent des œufs.", *["A wren is a bird."] * 9],
        ["A wren lays eggs.", "Los pájaros ponen huevos en primavera.", "Un gorrión es un pájaro."],
    ],
)
def test_another_language_is_noticed(sentences):
    assert language_note(sentences) == NOTE


@pytest.mark.parametrize(
    "sentence",
    [
        "Zoë Müller lives in São Paulo.",
        "Nguyễn Văn An likes phở.",
        "Pierre eats crème brûlée.",
        "東京 is big.",
        "6 CO2 + 6 H2O -> C6H12O6 + 6 O2",
        "E = mc²",
        "phobos orbits mars",
        "All men die.",
        "",
    ],
)
def test_short_english_raises_no_alarm(sentence):
    assert language_note([sentence]) is None


def test_the_starter_pack_raises_no_alarm():
    problems = [[problem.hypothesis, *problem.facts.values()] for problem in starter.examples()]
    assert not any(map(language_note, [[], starter.corpus(), *problems]))
