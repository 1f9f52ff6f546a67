"""The corpora that the page offers."""

from workbench.data import bank


def corpus_choices() -> list[tuple[str, str]]:
    worldtree = [("WorldTree", "worldtree")] if bank.is_installed() else []
    return [("Starter facts", "starter"), *worldtree, ("My corpus", "upload")]
