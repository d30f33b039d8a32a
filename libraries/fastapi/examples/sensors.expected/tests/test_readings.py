import pytest
from fastapi.testclient import TestClient
from sqlalchemy.orm import Session

from app import models
from tests import factories
from tests.factories import listed

URL = "/readings"


def test_list_is_paged(client: TestClient, db: Session) -> None:
    _, second = factories.make_reading(db), factories.make_reading(db)
    assert listed(client, URL, {"limit": 1, "offset": 1}) == [second.id]
    assert client.get(URL, params={"limit": 1}).json()["total"] == 2


def test_filter_by_device_id(client: TestClient, db: Session) -> None:
    row = factories.make_reading(db)
    assert listed(client, URL, {"device_id": 999}) == []
    assert listed(client, URL, {"device_id": row.device_id}) == [row.id]


def test_filter_by_quantity(client: TestClient, db: Session) -> None:
    row, _ = factories.make_reading(db), factories.make_reading(db)
    assert listed(client, URL, {"quantity": row.quantity}) == [row.id]


def test_sort_by_taken_at(client: TestClient, db: Session) -> None:
    first, second = factories.make_reading(db), factories.make_reading(db)
    assert listed(client, URL, {"sort": "-taken_at"}) == [second.id, first.id]


def test_create(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_reading(db)
    response = client.post(URL, json=payload)
    assert response.status_code == 201
    assert response.json().items() >= payload.items()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("device_id", "first"),
        ("device_id", None),
        ("quantity", "?"),
        ("quantity", None),
        ("value", -91),
        ("value", 101),
        ("value", None),
        ("taken_at", "2030-01-01T12:00:00"),
        ("taken_at", None),
        ("id", 1),
    ],
)
def test_create_refuses(client: TestClient, db: Session, field: str, value: object) -> None:
    response = client.post(URL, json=factories.payload_for_reading(db) | {field: value})
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"] == ["body", field]


def test_duplicate_conflicts(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_reading(db)
    assert client.post(URL, json=payload).status_code == 201
    assert client.post(URL, json=payload).status_code == 409


def test_unknown_device_id_conflicts(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_reading(db) | {"device_id": 999}
    assert client.post(URL, json=payload).status_code == 409


def test_deleting_device(client: TestClient, db: Session) -> None:
    row = factories.make_reading(db)
    row.device_id = factories.make_device(db).id
    db.commit()
    response = client.delete(f"/devices/{row.device_id}")
    assert response.status_code == 204
    assert factories.count(db, models.Reading) == 0


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", ""),
        ("GET", ""),
    ],
)
def test_needs_the_key(anonymous: TestClient, method: str, path: str) -> None:
    assert anonymous.request(method, URL + path).status_code == 401
    assert anonymous.request(method, URL + path, headers={"X-API-Key": "wrong"}).status_code == 401
