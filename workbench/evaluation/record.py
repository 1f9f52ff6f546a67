"""A run as it is stored in the browser and in exports. Whatever arrives in this form is untrusted."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from workbench.data.limits import MAX_FACTS, MAX_PROOF_CHARACTERS, MAX_PROOF_STEPS, MAX_UPLOAD_BYTES
from workbench.errors import WorkbenchError

FORMAT = 1
MAX_TREES = 5000
MAX_RUN_BYTES = MAX_UPLOAD_BYTES // 2  # so that its export, which adds the table, can be uploaded again
MAX_NOTE_CHARACTERS = 10_000
MAX_TAG_CHARACTERS = 60

Name = Annotated[str, Field(max_length=300)]
Text = Annotated[str, Field(max_length=MAX_PROOF_CHARACTERS)]
Tag = Annotated[str, Field(pattern=r"^[^;]+$", max_length=MAX_TAG_CHARACTERS)]
Facts = Annotated[dict[Name, Text], Field(max_length=MAX_FACTS)]
Model = TypeVar("Model", bound=BaseModel)


class HasProof(BaseModel):
    proof: Text = ""

    @model_validator(mode="after")
    def _few_enough_steps(self) -> Self:
        if self.proof.count(" -> ") > MAX_PROOF_STEPS:
            raise ValueError(f"a proof may have at most {MAX_PROOF_STEPS} steps")
        return self


class OwnProblem(HasProof):
    id: Name
    hypothesis: Text
    facts: Facts
    question: Text = ""


class Source(BaseModel):
    """The problems. A split's are named, as the dataset is fixed; any others are held whole."""

    kind: Literal["train", "dev", "test", "starter", "file"]
    name: Name = ""  # of the file
    problems: list[OwnProblem] = Field(default=[], max_length=MAX_TREES)
    sample: list[Annotated[int, Field(ge=0)]] | None = Field(
        default=None, max_length=MAX_TREES
    )  # positions in the split


class Checks(BaseModel):
    validity: list[Annotated[float, Field(ge=0, le=1)] | None]  # of each predicted step; None if it can't be read
    patterns: list[Literal["substitution", "conjunction", "if_then"]]  # of each gold step
    by: Name  # the weights that gave these


class Judgement(BaseModel):
    accepted: list[bool]  # for each of the scorer's pairs
    by: Name


class Row(HasProof):
    facts: Facts | None = None  # in Task 3, those retrieved
    checks: Checks | None = None
    bleurt: Judgement | None = None


class Recipe(BaseModel):
    settings: dict[Name, bool | int | float | Name | None]
    weights: dict[Name, Text]
    case_base: Name


class Run(BaseModel):
    format: Literal[1] = 1
    id: Annotated[str, Field(pattern=r"^run-[0-9a-f]{16}$")]
    name: Name
    task: Literal[1, 2, 3]
    source: Source
    method: Name | None = None  # with `recipe`, None for imported predictions
    recipe: Recipe | None = None
    judge: Literal["token", "bleurt"] = "token"
    rows: list[Row | None] = Field(min_length=1, max_length=MAX_TREES)  # None until that problem is done


class Annotation(BaseModel):
    tags: list[Tag] = Field(default=[], max_length=100)
    note: str = Field(default="", max_length=MAX_NOTE_CHARACTERS)


Annotations = dict[int, Annotation]  # by the position of the tree in its run


def validated(model: type[Model], value: Any, what: str) -> Model:
    try:
        return model.model_validate_json(value) if isinstance(value, bytes) else model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise WorkbenchError(f"Can't use {what}: at {place or 'the top'}, {first['msg']}.") from error
