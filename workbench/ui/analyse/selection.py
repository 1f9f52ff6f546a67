"""Which of a run's trees the table lists, and in what order."""

from typing import Literal

from pydantic import BaseModel, Field

from workbench.evaluation.analysis import Analysis, Example
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.record import Annotations, Name


class Selection(BaseModel):
    slices: list[Name] = Field(default=[], max_length=20)  # a tree must be in all of them
    query: Name = ""  # and have all of these words
    order: Literal["run", "worst", "nearest"] = "run"

    def positions(self, analysis: Analysis, annotations: Annotations, comparison: Comparison | None) -> list[int]:
        slices, words = set(self.slices), self.query.lower().split()

        def matches(example: Example) -> bool:
            wanted, text = slices - example.slices, example.text
            if comparison:
                wanted.discard(f"change:{comparison.change.get(example.position)}")
            if annotation := annotations.get(example.position):
                wanted -= {f"tag:{tag}" for tag in annotation.tags} | ({"noted:yes"} if annotation.note else set())
                text = " ".join([text, *annotation.tags, annotation.note]).lower()
            return not wanted and all(word in text for word in words)

        found = list(filter(matches, analysis.examples.values()))
        if self.order == "worst":
            found.sort(key=_points)
        elif self.order == "nearest":
            found.sort(key=lambda example: (example.right, -_points(example)))
        return [example.position for example in found]


def _points(example: Example) -> float:
    scores = example.scores
    return scores.leaves_f1 + scores.steps_f1 + scores.intermediates_f1 if scores else 0.0
