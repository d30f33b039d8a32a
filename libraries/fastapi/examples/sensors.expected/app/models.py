import datetime as dt
from typing import Any
from uuid import UUID, uuid4

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from app import enums
from app.database import Entity


class Device(Entity):
    __tablename__ = "devices"

    gateway_id: Mapped[int | None] = mapped_column(sa.ForeignKey("devices.id", ondelete="SET NULL"), index=True)
    slug: Mapped[str] = mapped_column(sa.String(100), unique=True)
    serial: Mapped[UUID] = mapped_column(unique=True, default=uuid4)
    settings: Mapped[dict[str, Any]] = mapped_column(sa.JSON(none_as_null=True))


class Reading(Entity):
    __tablename__ = "readings"
    __table_args__ = (sa.UniqueConstraint("device_id", "quantity", "taken_at"),)

    device_id: Mapped[int] = mapped_column(sa.ForeignKey("devices.id", ondelete="CASCADE"), index=True)
    quantity: Mapped[enums.Quantity] = mapped_column(index=True)
    value: Mapped[float]
    taken_at: Mapped[dt.datetime] = mapped_column(index=True)
