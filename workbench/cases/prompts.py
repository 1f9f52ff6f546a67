"""Everything that the generator is asked, in training and in use."""

from collections.abc import Sequence

from workbench.cases.case import Case

_FAITHFUL = "Use their own words and add nothing."
_DEDUCE = f"Combine the premises into one new sentence that follows from them. {_FAITHFUL}"
_ONLY = "Reply with that sentence only."


class Prompt(str):
    """The terse text that the shipped generator is tuned on, which also carries its wording for a chat model."""

    instruction: str


def as_instruction(prompt: str) -> str:
    return prompt.instruction if isinstance(prompt, Prompt) else prompt


def case_prompt(premises: Sequence[str], cases: Sequence[Case]) -> str:
    """CBD section 3.3. Each terse line opens with a marker, as T5 reads a line break as a space."""
    examples = [f"{' [AND] '.join(case.premises)} [ENTAIL] {case.conclusion}" for case in cases]
    step = f"{' [AND] '.join(premises)} [ENTAIL]"
    return _prompt(
        "\n".join([*(f"case: {example}" for example in examples), f"conclude: {step}"]),
        "In each example, premises joined by [AND] lead to the conclusion after [ENTAIL].",
        "",
        *examples,
        "",
        f"Now do the same. {_DEDUCE} {_ONLY}",
        "",
        step,
    )


def connection_prompt(premises: Sequence[str]) -> str:
    """HiSCG section 4.3, deduction."""
    return _prompt(
        f"connection: {' [SEP] '.join(premises)}", f"{_DEDUCE} {_ONLY}", "", *_listed(premises), "Conclusion:"
    )


def abduction_prompt(known: Sequence[str], goal: str) -> str:
    """HiSCG section 4.3, abduction: which premise is missing?"""
    return _prompt(
        f"missing connection: {' [SEP] '.join(known)} [GOAL] {goal}",
        f"One premise is missing. Write the one sentence that must be added for the conclusion to follow. {_ONLY}",
        "",
        *_listed(known),
        f"Conclusion: {goal}",
        "Missing premise:",
    )


def statement_prompt(question: str, answer: str) -> str:
    return _prompt(
        f"statement: {question} [ANSWER] {answer}",
        f"Rewrite the question and its answer as one declarative sentence. {_FAITHFUL} {_ONLY}",
        "",
        f"Question: {question}",
        f"Answer: {answer}",
        "Sentence:",
    )


def _listed(premises: Sequence[str]) -> list[str]:
    return [f"Premise: {premise}" for premise in premises]


def _prompt(terse: str, *instruction_lines: str) -> Prompt:
    prompt = Prompt(terse)
    prompt.instruction = "\n".join(" ".join(line.split()) for line in instruction_lines)
    return prompt
