"""What passes between the house and its training process: one line of JSON each."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from ajar.learner.card import Trial
from ajar.learner.corpus import Row
from ajar.learner.source import Source


class Order(BaseModel, frozen=True):
    source: Source
    training: tuple[Row, ...]
    held_out: tuple[Row, ...]
    learning_rate: float
    temperature: float
    target: Path
    """The folder in which to leave the adapter, as peft saves one."""


class Progress(BaseModel, frozen=True):
    stage: str
    done: int
    total: int


class Done(BaseModel, frozen=True):
    base_sha256: str
    before: Trial
    after: Trial


class Stopped(BaseModel, frozen=True):
    event: Literal["put off", "failed"]
    cause: str


Report = Progress | Done | Stopped
REPORT: TypeAdapter[Report] = TypeAdapter(Report)
