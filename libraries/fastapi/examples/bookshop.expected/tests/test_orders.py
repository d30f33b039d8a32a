import pytest
from fastapi.testclient import TestClient
from sqlalchemy.orm import Session

from app import enums
from tests import factories
from tests.factories import listed

URL = "/api/v1/orders"


def test_list_is_paged(client: TestClient, db: Session) -> None:
    _, second = factories.make_order(db), factories.make_order(db)
    assert listed(client, URL, {"limit": 1, "offset": 1}) == [second.id]
    assert client.get(URL, params={"limit": 1}).json()["total"] == 2


def test_filter_by_book_id(client: TestClient, db: Session) -> None:
    row = factories.make_order(db)
    assert listed(client, URL, {"book_id": 999}) == []
    assert listed(client, URL, {"book_id": row.book_id}) == [row.id]


def test_filter_by_email(client: TestClient, db: Session) -> None:
    row, _ = factories.make_order(db), factories.make_order(db)
    assert listed(client, URL, {"email": row.email}) == [row.id]


def test_filter_by_status(client: TestClient, db: Session) -> None:
    row, other = factories.make_order(db), factories.make_order(db)
    row.status, other.status = enums.OrderStatus.PENDING, enums.OrderStatus.PAID
    db.commit()
    assert listed(client, URL, {"status": row.status}) == [row.id]


def test_create(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_order(db)
    response = client.post(URL, json=payload)
    assert response.status_code == 201
    assert response.json().items() >= payload.items()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("book_id", "first"),
        ("book_id", None),
        ("email", "nobody"),
        ("email", None),
        ("quantity", 0),
        ("quantity", 21),
        ("quantity", None),
        ("status", 1),
    ],
)
def test_create_refuses(client: TestClient, db: Session, field: str, value: object) -> None:
    response = client.post(URL, json=factories.payload_for_order(db) | {field: value})
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"] == ["body", field]


def test_unknown_book_id_conflicts(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_order(db) | {"book_id": 999}
    assert client.post(URL, json=payload).status_code == 409


def test_read(client: TestClient, db: Session) -> None:
    row = factories.make_order(db)
    assert client.get(f"{URL}/{row.id}").json()["id"] == row.id
    assert client.get(f"{URL}/999").status_code == 404


def test_deleting_book(client: TestClient, db: Session) -> None:
    row = factories.make_order(db)
    row.book_id = factories.make_book(db).id
    db.commit()
    response = client.delete(f"/api/v1/books/{row.book_id}")
    assert response.status_code == 409


def test_action_ship(client: TestClient, db: Session) -> None:
    row = factories.make_order(db)
    row.status = enums.OrderStatus.PAID
    db.commit()
    assert client.post(f"{URL}/{row.id}/ship").json()["status"] == "shipped"
    assert client.post(f"{URL}/{row.id}/ship").status_code == 409


def test_action_cancel(client: TestClient, db: Session) -> None:
    row = factories.make_order(db)
    row.status = enums.OrderStatus.PENDING
    db.commit()
    assert client.post(f"{URL}/{row.id}/cancel").json()["status"] == "cancelled"
    assert client.post(f"{URL}/{row.id}/cancel").status_code == 409


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", ""),
        ("GET", ""),
        ("GET", "/1"),
        ("POST", "/1/ship"),
        ("POST", "/1/cancel"),
    ],
)
def test_needs_the_key(anonymous: TestClient, method: str, path: str) -> None:
    assert anonymous.request(method, URL + path).status_code == 401
    assert anonymous.request(method, URL + path, headers={"X-API-Key": "wrong"}).status_code == 401
