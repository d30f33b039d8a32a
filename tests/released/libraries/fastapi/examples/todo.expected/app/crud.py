from typing import Annotated, Any, TypeVar

import sqlalchemy as sa
from fastapi import HTTPException, Path
from sqlalchemy.orm import Session

from app.database import Entity
from app.schemas import Paging

Row = TypeVar("Row", bound=Entity)
Listing = dict[str, Any]
PathId = Annotated[int, Path(ge=1, lt=2**31)]


def find(db: Session, model: type[Row], row_id: int, lock: bool = False) -> Row:
    row = db.get(model, row_id, with_for_update=lock)
    if row is None:
        raise HTTPException(404, f"{model.__name__} not found")
    return row


def save(db: Session, row: Row, values: dict[str, Any]) -> Row:
    for name, value in values.items():
        setattr(row, name, value)
    db.add(row)
    db.commit()
    db.refresh(row)
    return row


def search(text: str, *columns: sa.SQLColumnExpression[Any]) -> sa.ColumnElement[bool]:
    return sa.or_(*(column.icontains(text, autoescape=True) for column in columns))


def paginate(db: Session, model: type[Row], query: sa.Select[Any], sort: str, paging: Paging) -> Listing:
    total = db.scalar(sa.select(sa.func.count()).select_from(query.subquery()))
    direction = sa.desc if sort.startswith("-") else sa.asc
    # The id breaks ties, so that no row is on two pages.
    ordered = query.order_by(direction(getattr(model, sort.removeprefix("-"))), direction(model.id))
    return {"items": db.scalars(ordered.limit(paging.limit).offset(paging.offset)).all(), "total": total}
