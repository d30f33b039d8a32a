import pytest
from fastapi.testclient import TestClient
from sqlalchemy.orm import Session

from tests import factories
from tests.factories import listed

URL = "/api/v1/books"


def test_list_is_paged(client: TestClient, db: Session) -> None:
    _, second = factories.make_book(db), factories.make_book(db)
    assert listed(client, URL, {"limit": 1, "offset": 1}) == [second.id]
    assert client.get(URL, params={"limit": 1}).json()["total"] == 2


def test_sort_by_title(client: TestClient, db: Session) -> None:
    first, second = factories.make_book(db), factories.make_book(db)
    assert listed(client, URL, {"sort": "-title"}) == [second.id, first.id]


def test_sort_by_price(client: TestClient, db: Session) -> None:
    first, second = factories.make_book(db), factories.make_book(db)
    assert listed(client, URL, {"sort": "-price"}) == [second.id, first.id]


def test_search(client: TestClient, db: Session) -> None:
    row = factories.make_book(db)
    assert listed(client, URL, {"q": row.title.upper()}) == [row.id]
    assert listed(client, URL, {"q": "%"}) == []


def test_create(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_book(db)
    response = client.post(URL, json=payload)
    assert response.status_code == 201
    assert response.json().items() >= payload.items()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("isbn", "x" * 12),
        ("isbn", "x" * 14),
        ("isbn", None),
        ("title", ""),
        ("title", "x" * 256),
        ("title", None),
        ("price", -0.99),
        ("price", "1.001"),
        ("price", None),
        ("stock", -1),
        ("stock", "many"),
        ("stock", None),
        ("cover", "nowhere"),
        ("id", 1),
    ],
)
def test_create_refuses(client: TestClient, db: Session, field: str, value: object) -> None:
    response = client.post(URL, json=factories.payload_for_book(db) | {field: value})
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"] == ["body", field]


def test_duplicate_conflicts(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_book(db)
    assert client.post(URL, json=payload).status_code == 201
    assert client.post(URL, json=payload).status_code == 409


def test_read(client: TestClient, db: Session) -> None:
    row = factories.make_book(db)
    assert client.get(f"{URL}/{row.id}").json()["id"] == row.id
    assert client.get(f"{URL}/999").status_code == 404


def test_update(client: TestClient, db: Session) -> None:
    row = factories.make_book(db)
    changes = factories.payload_for_book(db)
    updated = client.patch(f"{URL}/{row.id}", json=changes).json()
    assert updated.items() >= changes.items()
    assert client.patch(f"{URL}/{row.id}", json={}).json() == updated


def test_delete(client: TestClient, db: Session) -> None:
    row = factories.make_book(db)
    assert client.delete(f"{URL}/{row.id}").status_code == 204
    assert client.delete(f"{URL}/{row.id}").status_code == 404


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", ""),
        ("DELETE", "/1"),
        ("PATCH", "/1"),
    ],
)
def test_needs_the_key(anonymous: TestClient, method: str, path: str) -> None:
    assert anonymous.request(method, URL + path).status_code == 401
    assert anonymous.request(method, URL + path, headers={"X-API-Key": "wrong"}).status_code == 401


def test_public_list(anonymous: TestClient) -> None:
    assert anonymous.get(URL).status_code != 401


def test_public_read(anonymous: TestClient) -> None:
    assert anonymous.get(URL + "/1").status_code != 401
