"""What a request may say. No field is ever taken as a path: files come as their content."""

from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel, Field

from feedback_model.readers.io.source import Source, in_memory
from feedback_model.readers.options import ReadOptions


class Choices(BaseModel):
    """What the user chose from the page's lists."""

    seeker: list[str] = []
    counselor: list[str] = []
    ignore: list[str] = []
    columns: dict[str, str] = {}
    alternate: Literal["seeker", "counselor"] | None = None
    separate_rows: bool = False

    def options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump())


class Messages(BaseModel):
    messages: list[dict[str, Any]]


class Edit(Messages):
    """`rewording` stands in place of the last reply."""

    rewording: str | None = None


class Paste(BaseModel):
    text: str
    choices: Choices = Choices()


class Upload(BaseModel):
    """`system` is what the user calls the file's counselor, if anything."""

    name: str = Field(min_length=1)
    content: Base64Bytes
    system: str = ""
    choices: Choices = Choices()

    def inputs(self) -> Source | dict[str, Source]:
        source = in_memory(self.name, self.content)
        return {self.system.strip(): source} if self.system.strip() else source


class ReportOrder(BaseModel):
    files: list[Upload] = Field(min_length=1)
    pair_by: str | None = None
    group: str | None = None
    by: list[str] = []
    target: str | None = None
    text: bool = True
