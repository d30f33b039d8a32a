import datetime as dt
from decimal import Decimal
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, EmailStr, Field, field_validator

from app import enums

Email = Annotated[EmailStr, AfterValidator(str.lower)]
Id = Annotated[int, Field(ge=1, lt=2**31)]
Integer = Annotated[int, Field(gt=-(2**31), lt=2**31)]
Money = Annotated[Decimal, Field(max_digits=12, decimal_places=2)]
Url = Annotated[str, Field(max_length=2048, pattern=r"^https?://\S+$")]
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


class BookCreate(Input):
    isbn: str = Field(min_length=13, max_length=13)
    title: str = Field(min_length=1, max_length=255)
    price: Money = Field(ge=Decimal("0.01"))
    stock: Integer = Field(default=0, ge=0)
    cover: Url | None = None


class BookUpdate(Input):
    isbn: str | None = Field(default=None, min_length=13, max_length=13)
    title: str | None = Field(default=None, min_length=1, max_length=255)
    price: Money | None = Field(default=None, ge=Decimal("0.01"))
    stock: Integer | None = Field(default=None, ge=0)
    cover: Url | None = None

    _not_null = field_validator("isbn", "title", "price", "stock")(reject_null)


class BookRead(Output):
    isbn: str
    title: str
    price: Decimal
    stock: int
    cover: str | None


class BookFilters(Paging):
    sort: Literal["id", "-id", "title", "-title", "price", "-price"] = "id"
    q: str | None = Field(default=None, max_length=200)


class OrderCreate(Input):
    book_id: Id
    email: Email
    quantity: Integer = Field(ge=1, le=20)


class OrderRead(Output):
    book_id: int
    email: str
    quantity: int
    status: enums.OrderStatus


class OrderFilters(Paging):
    sort: Literal["id", "-id"] = "id"
    book_id: Id | None = None
    email: Email | None = None
    status: enums.OrderStatus | None = None
