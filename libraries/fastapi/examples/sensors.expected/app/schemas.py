import datetime as dt
from typing import Annotated, Any, Generic, Literal, TypeVar
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, field_validator

from app import enums
from app.database import utc_now

Id = Annotated[int, Field(ge=1, lt=2**31)]
Slug = Annotated[str, Field(max_length=100, pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")]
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


class DeviceCreate(Input):
    gateway_id: Id | None = None
    slug: Slug
    settings: dict[str, Any] = {}


class DeviceUpdate(Input):
    gateway_id: Id | None = None
    slug: Slug | None = None
    settings: dict[str, Any] | None = None

    _not_null = field_validator("slug", "settings")(reject_null)


class DeviceRead(Output):
    gateway_id: int | None
    slug: str
    serial: UUID
    settings: dict[str, Any]


class DeviceFilters(Paging):
    sort: Literal["id", "-id"] = "id"
    gateway_id: Id | None = None


class ReadingCreate(Input):
    device_id: Id
    quantity: enums.Quantity
    value: float = Field(ge=-90, le=100, description="In degrees Celsius, or percent")
    taken_at: AwareDatetime = Field(default_factory=utc_now)


class ReadingRead(Output):
    device_id: int
    quantity: enums.Quantity
    value: float
    taken_at: dt.datetime


class ReadingFilters(Paging):
    sort: Literal["id", "-id", "taken_at", "-taken_at"] = "id"
    device_id: Id | None = None
    quantity: enums.Quantity | None = None
