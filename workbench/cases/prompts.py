"""Everything that the generator is asked, in training and in use."""

from collections.abc import Sequence

from workbench.cases.case import Case


def case_prompt(premises: Sequence[str], cases: Sequence[Case]) -> str:
    """CBD section 3.3. Each line opens with a marker, as T5 reads a line break as a space."""
    examples = [f"case: {' [AND] '.join(case.premises)} [ENTAIL] {case.conclusion}" for case in cases]
    return "\n".join([*examples, f"conclude: {' [AND] '.join(premises)} [ENTAIL]"])


def connection_prompt(premises: Sequence[str]) -> str:
    """HiSCG section 4.3, deduction."""
    return f"connection: {' [SEP] '.join(premises)}"


def abduction_prompt(known: Sequence[str], goal: str) -> str:
    """HiSCG section 4.3, abduction: which premise is missing?"""
    return f"missing connection: {' [SEP] '.join(known)} [GOAL] {goal}"


def statement_prompt(question: str, answer: str) -> str:
    return f"statement: {question} [ANSWER] {answer}"
