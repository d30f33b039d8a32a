from typing import Any

import sqlalchemy as sa
from fastapi.testclient import TestClient
from sqlalchemy.orm import Session

from app import crud, models, schemas
from app.database import Entity


def listed(client: TestClient, url: str, params: dict[str, Any]) -> list[int]:
    return [item["id"] for item in client.get(url, params=params).json()["items"]]


def count(db: Session, model: type[Entity]) -> int:
    return db.scalars(sa.select(sa.func.count(model.id))).one()


def first_id(db: Session, model: type[Entity]) -> int | None:
    return db.scalar(sa.select(sa.func.min(model.id)))


def payload_for_book(db: Session) -> dict[str, Any]:
    n = count(db, models.Book)
    return {
        "isbn": str(n).zfill(13),
        "title": f"title {n}",
        "price": f"{0.01 + n / 100:.2f}",
        "stock": n,
        "cover": f"https://example.com/{n}",
    }


def make_book(db: Session) -> models.Book:
    data = schemas.BookCreate(**payload_for_book(db))
    return crud.save(db, models.Book(), data.model_dump())


def payload_for_order(db: Session) -> dict[str, Any]:
    n = count(db, models.Order)
    return {
        "book_id": first_id(db, models.Book) or make_book(db).id,
        "email": f"user{n}@example.com",
        "quantity": min(1 + n, 20),
    }


def make_order(db: Session) -> models.Order:
    data = schemas.OrderCreate(**payload_for_order(db))
    return crud.save(db, models.Order(), data.model_dump())
