"""Which generator a process uses. Each takes seconds to import, so only the chosen one is."""

from workbench.models.language.configuration import read_configuration
from workbench.models.language.protocol import TextGenerator


def load_generator() -> TextGenerator:
    chosen = read_configuration()
    if chosen is None:
        from workbench.models.checkpoint import Checkpoint
        from workbench.models.generator import Generator

        return Generator(Checkpoint.find("generator"))
    if chosen.server is None:
        from workbench.models.language.local import LocalGenerator

        return LocalGenerator(chosen.model, chosen.max_tokens)
    from workbench.models.language.served import ServedGenerator

    return ServedGenerator(chosen.model, chosen.max_tokens, chosen.server)
