import datetime as dt

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from app.database import Entity


class Task(Entity):
    __tablename__ = "tasks"

    title: Mapped[str] = mapped_column(sa.String(255))
    done: Mapped[bool] = mapped_column(index=True)
    due: Mapped[dt.date | None] = mapped_column(index=True)
