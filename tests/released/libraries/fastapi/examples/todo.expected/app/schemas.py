import datetime as dt
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator

T = TypeVar("T")


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    created_at: dt.datetime
    updated_at: dt.datetime


class Paging(Input):
    limit: int = Field(default=50, ge=1, le=200)
    offset: int = Field(default=0, ge=0, lt=2**31)


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int


def reject_null(value: T | None) -> T:
    if value is None:
        raise ValueError("may be left out, but not null")
    return value


class TaskCreate(Input):
    title: str = Field(min_length=1, max_length=255)
    done: bool = False
    due: dt.date | None = None


class TaskUpdate(Input):
    title: str | None = Field(default=None, min_length=1, max_length=255)
    done: bool | None = None
    due: dt.date | None = None

    _not_null = field_validator("title", "done")(reject_null)


class TaskRead(Output):
    title: str
    done: bool
    due: dt.date | None


class TaskFilters(Paging):
    sort: Literal["id", "-id", "due", "-due"] = "id"
    q: str | None = Field(default=None, max_length=200)
    done: bool | None = None
