import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.data.limits import check_sentence
from workbench.models.language.replies import first_sentence, has_answered

PROMPT = "Combine the premises. Be brief.\n\nPremise: Tom is a cat.\nTom is a cat. [AND] A cat is a pet. [ENTAIL]"


@pytest.mark.parametrize(
    "reply",
    [
        "  Tom is\ta pet.\r\n",
        "Tom is a pet. This follows from the premises.",
        "Tom is a pet.\n\nExplanation: cats are pets.",
        "Sure! Here is the conclusion:\n\n**Tom is a pet.**",
        "Sure!\nTom is a pet.",
        "Here's the sentence: “Tom is a pet.”",
        '"Tom is a pet." Let me know if you need more.',
        "**Conclusion:** *Tom is a pet.*",
        "## Answer\n1. Tom is a pet.\n2. Tom purrs.",
        "```text\nTom is a pet.\n```",
        "Therefore, we can conclude that Tom is a pet.",
        "<think>Cats. Hmm.\nPets.</think>\n\nTom is a pet.",
        "[ENTAIL] Tom is a pet.<|eot_id|>",
        "Tom is a pet. [ENTAIL]",
        "Tom is a cat. [AND] A cat is a pet. [ENTAIL] Tom is a pet.",
        "Combine the premises.\nPremise: Tom is a cat.\nConclusion: Tom is a pet.",
    ],
)
def test_a_reply_is_cut_to_its_sentence(reply):
    assert first_sentence(reply, PROMPT) == "Tom is a pet."


@pytest.mark.parametrize(
    "sentence",
    [
        "Dr. Okafor joined the U.S. Navy.",
        "3.5 kg of ice melts at 0 °C.",
        "-5 is less than 3, so x < 2 * y.",
        "Acme Inc. sells the ratio 3:1; Zoë & Bo buy it.",
        '"Dune" is longer than "Emma"',
        "So many cats are pets.",
        "the jar holds approx. 5 litres",
        "J. Smith is an author.",
        "水は液体です。",
    ],
)
def test_a_clean_sentence_is_kept_whole(sentence):
    assert first_sentence(sentence, "Premise: J. Smith wrote approx. ten books.") == sentence


def test_a_marker_between_clauses_becomes_a_word():
    assert first_sentence("Tom is a cat. [AND] Tom is a pet.", PROMPT) == "Tom is a cat and Tom is a pet."


def test_a_lower_case_reply_is_cut_too():
    assert first_sentence("tom is a pet. tom purrs.", PROMPT) == "tom is a pet."


@pytest.mark.parametrize("reply", ["Tom is a", "Tom weighs 3.", "<think>Tom is a pet. Or", "Conclusion:\n", "...\n"])
def test_half_a_sentence_is_no_answer(reply):
    assert first_sentence(reply, PROMPT, finished=False) == ""
    assert not has_answered(reply, PROMPT)


def test_thoughts_that_the_template_opened_are_no_answer():
    assert not has_answered("Let me see. Tom", "<think>\n")
    assert first_sentence("Let me see.</think>Tom is a pet.", "<think>\n") == "Tom is a pet."


def test_an_echo_serves_only_if_nothing_follows_it():
    assert not has_answered("Premise: Tom is a cat.\n", PROMPT)
    assert first_sentence("Premise: Tom is a cat.\n", PROMPT) == "Tom is a cat."


PIECES = st.sampled_from(["\n", ". ", '"', "*", "**", "<think>", "</think>", "[ENTAIL]", "Answer:", "Tom", "\x00", " "])


@given(st.lists(PIECES | st.text(max_size=5), max_size=20).map("".join), st.booleans())
def test_any_reply_gives_one_printable_line_or_nothing(reply, finished):
    if sentence := first_sentence(reply, PROMPT, finished):
        assert check_sentence(sentence, "It") == " ".join(sentence.split())
