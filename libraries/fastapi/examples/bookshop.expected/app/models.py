from decimal import Decimal

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from app import enums
from app.database import Entity


class Book(Entity):
    __tablename__ = "books"

    isbn: Mapped[str] = mapped_column(sa.String(13), unique=True)
    title: Mapped[str] = mapped_column(sa.String(255), index=True)
    price: Mapped[Decimal] = mapped_column(sa.Numeric(12, 2), index=True)
    stock: Mapped[int]
    cover: Mapped[str | None] = mapped_column(sa.String(2048))


class Order(Entity):
    __tablename__ = "orders"

    book_id: Mapped[int] = mapped_column(sa.ForeignKey("books.id"), index=True)
    email: Mapped[str] = mapped_column(sa.String(254), index=True)
    quantity: Mapped[int]
    status: Mapped[enums.OrderStatus] = mapped_column(index=True, default=enums.OrderStatus.PENDING)
