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


def payload_for_task(db: Session) -> dict[str, Any]:
    n = count(db, models.Task)
    return {
        "title": f"title {n}",
        "done": n % 2 == 1,
        "due": f"{2030 + n}-01-01",
    }


def make_task(db: Session) -> models.Task:
    data = schemas.TaskCreate(**payload_for_task(db))
    return crud.save(db, models.Task(), data.model_dump())
