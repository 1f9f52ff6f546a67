"""What the one search does. A method is a named set of these."""

from dataclasses import dataclass, replace
from typing import Any

from workbench.errors import WorkbenchError

# The least and greatest value of each number.
RANGES: dict[str, tuple[float, float]] = {
    "fact_threshold": (0.0, 1.0),
    "corpus_fact_threshold": (0.0, 1.0),
    "top_p": (0.01, 1.0),
    "abductive_top_p": (0.0, 1.0),
    "beam_size": (1, 50),
    "max_depth": (1, 20),
    "max_premises": (2, 3),
    "cases_retrieved": (1, 20),
    "cases_kept": (0, 10),
    "candidates": (1, 8),
    "conclusions_checked": (1, 8),
    "trees_checked": (1, 8),
}
# The values of each switch.
CHOICES: dict[str, tuple[str, ...]] = {
    "case_retrieval": ("protonet", "dense", "random"),
    "case_ranking": ("entropy", "similarity", "cross-encoder"),
    "case_order": ("curriculum", "shuffled"),
}


@dataclass(frozen=True)
class Settings:
    hierarchical: bool = True  # HiSCG's encoder, or the base model that it was trained from
    ensemble: bool = True  # with HiSCG's encoder, whether the base encoder's controller has a say too
    fact_threshold: float = 0.001  # facts that score less are dropped
    corpus_fact_threshold: float = 0.15  # the same, for facts that had to be retrieved
    top_p: float = 1.0  # the share of each state's deductive steps that is tried
    abductive_top_p: float = 0.0
    beam_size: int = 8
    max_depth: int = 12
    max_premises: int = 3
    cases_retrieved: int = 10
    cases_kept: int = 3  # 0 gives the generator HiSCG's `connection:` prompt
    candidates: int = 4  # conclusions written for each step, of which one is chosen
    conclusions_checked: int = 3  # at most this many of them go to the verifier, which weighs in on the choice
    trees_checked: int = 1  # likewise, of whole trees
    case_retrieval: str = "protonet"  # the others ignore the pattern
    case_ranking: str = "entropy"  # which of the retrieved cases are kept
    case_order: str = "curriculum"  # from the lowest ranked to the highest

    def __post_init__(self) -> None:
        for name in RANGES:
            check_setting(name, getattr(self, name))
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise WorkbenchError(f"The setting {name} must be one of {', '.join(choices)}, not {value!r}.")


def check_setting(name: str, value: object) -> None:
    least, greatest = RANGES[name]
    whole = isinstance(least, int)
    if not isinstance(value, int | float) or (whole and not isinstance(value, int)) or not least <= value <= greatest:
        kind = "a whole number" if whole else "a number"
        raise WorkbenchError(f"The setting {name} must be {kind} from {least} to {greatest}, not {value!r}.")


_AS_PUBLISHED = Settings(ensemble=False, max_premises=2, conclusions_checked=1)
METHODS = {
    "full": Settings(),
    "hiscg": replace(
        _AS_PUBLISHED, corpus_fact_threshold=0.1, top_p=0.4, abductive_top_p=0.1, beam_size=3, cases_kept=0
    ),
    "cbd": replace(
        _AS_PUBLISHED, hierarchical=False, corpus_fact_threshold=0.001, top_p=0.1, beam_size=10, max_depth=5
    ),
}


def settings_for(method: str, **changes: Any) -> Settings:
    if method not in METHODS:
        raise WorkbenchError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if unknown := sorted(changes.keys() - vars(METHODS[method]).keys()):
        raise WorkbenchError(f"There is no setting {unknown[0]!r}. Choose from {', '.join(vars(METHODS[method]))}.")
    return replace(METHODS[method], **changes)
