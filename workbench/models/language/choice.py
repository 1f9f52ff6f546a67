"""Which generator a process uses."""

from workbench.models.checkpoint import Checkpoint
from workbench.models.language.protocol import TextGenerator


def load_generator() -> TextGenerator:
    from workbench.models.generator import Generator

    return Generator(Checkpoint.find("generator"))
