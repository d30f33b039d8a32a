import pytest
from fastapi.testclient import TestClient
from sqlalchemy.orm import Session

from tests import factories
from tests.factories import listed

URL = "/devices"


def test_list_is_paged(client: TestClient, db: Session) -> None:
    _, second = factories.make_device(db), factories.make_device(db)
    assert listed(client, URL, {"limit": 1, "offset": 1}) == [second.id]
    assert client.get(URL, params={"limit": 1}).json()["total"] == 2


def test_filter_by_gateway_id(client: TestClient, db: Session) -> None:
    row = factories.make_device(db)
    assert listed(client, URL, {"gateway_id": 999}) == []
    assert listed(client, URL, {}) == [row.id]


def test_create(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_device(db)
    response = client.post(URL, json=payload)
    assert response.status_code == 201
    assert response.json().items() >= payload.items()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("gateway_id", "first"),
        ("slug", "Not a slug"),
        ("slug", None),
        ("settings", "text"),
        ("settings", None),
        ("serial", 1),
    ],
)
def test_create_refuses(client: TestClient, db: Session, field: str, value: object) -> None:
    response = client.post(URL, json=factories.payload_for_device(db) | {field: value})
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"] == ["body", field]


def test_duplicate_conflicts(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_device(db)
    assert client.post(URL, json=payload).status_code == 201
    assert client.post(URL, json=payload).status_code == 409


def test_unknown_gateway_id_conflicts(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_device(db) | {"gateway_id": 999}
    assert client.post(URL, json=payload).status_code == 409


def test_read(client: TestClient, db: Session) -> None:
    row = factories.make_device(db)
    assert client.get(f"{URL}/{row.id}").json()["id"] == row.id
    assert client.get(f"{URL}/999").status_code == 404


def test_update(client: TestClient, db: Session) -> None:
    row = factories.make_device(db)
    changes = factories.payload_for_device(db)
    updated = client.patch(f"{URL}/{row.id}", json=changes).json()
    assert updated.items() >= changes.items()
    assert client.patch(f"{URL}/{row.id}", json={}).json() == updated


def test_delete(client: TestClient, db: Session) -> None:
    row = factories.make_device(db)
    assert client.delete(f"{URL}/{row.id}").status_code == 204
    assert client.delete(f"{URL}/{row.id}").status_code == 404


def test_deleting_gateway(client: TestClient, db: Session) -> None:
    row = factories.make_device(db)
    row.gateway_id = factories.make_device(db).id
    db.commit()
    response = client.delete(f"/devices/{row.gateway_id}")
    assert response.status_code == 204
    db.refresh(row)
    assert row.gateway_id is None


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", ""),
        ("DELETE", "/1"),
        ("GET", ""),
        ("GET", "/1"),
        ("PATCH", "/1"),
    ],
)
def test_needs_the_key(anonymous: TestClient, method: str, path: str) -> None:
    assert anonymous.request(method, URL + path).status_code == 401
    assert anonymous.request(method, URL + path, headers={"X-API-Key": "wrong"}).status_code == 401
