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


def payload_for_device(db: Session) -> dict[str, Any]:
    n = count(db, models.Device)
    return {
        "gateway_id": None,
        "slug": f"slug-{n}",
        "settings": {"n": n},
    }


def make_device(db: Session) -> models.Device:
    data = schemas.DeviceCreate(**payload_for_device(db))
    return crud.save(db, models.Device(), data.model_dump())


def payload_for_reading(db: Session) -> dict[str, Any]:
    n = count(db, models.Reading)
    return {
        "device_id": make_device(db).id,
        "quantity": ("humidity", "temperature")[n % 2],
        "value": min(-90 + n / 100, 100),
        "taken_at": f"{2030 + n}-01-01T12:00:00Z",
    }


def make_reading(db: Session) -> models.Reading:
    data = schemas.ReadingCreate(**payload_for_reading(db))
    return crud.save(db, models.Reading(), data.model_dump())
