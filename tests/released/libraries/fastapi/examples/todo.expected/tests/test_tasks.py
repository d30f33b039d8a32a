import pytest
from fastapi.testclient import TestClient
from sqlalchemy.orm import Session

from tests import factories
from tests.factories import listed

URL = "/tasks"


def test_list_is_paged(client: TestClient, db: Session) -> None:
    _, second = factories.make_task(db), factories.make_task(db)
    assert listed(client, URL, {"limit": 1, "offset": 1}) == [second.id]
    assert client.get(URL, params={"limit": 1}).json()["total"] == 2


def test_filter_by_done(client: TestClient, db: Session) -> None:
    row, _ = factories.make_task(db), factories.make_task(db)
    assert listed(client, URL, {"done": row.done}) == [row.id]


def test_sort_by_due(client: TestClient, db: Session) -> None:
    first, second = factories.make_task(db), factories.make_task(db)
    assert listed(client, URL, {"sort": "-due"}) == [second.id, first.id]


def test_search(client: TestClient, db: Session) -> None:
    row = factories.make_task(db)
    assert listed(client, URL, {"q": row.title.upper()}) == [row.id]
    assert listed(client, URL, {"q": "%"}) == []


def test_create(client: TestClient, db: Session) -> None:
    payload = factories.payload_for_task(db)
    response = client.post(URL, json=payload)
    assert response.status_code == 201
    assert response.json().items() >= payload.items()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("title", ""),
        ("title", "x" * 256),
        ("title", None),
        ("done", "perhaps"),
        ("done", None),
        ("due", "soon"),
        ("id", 1),
    ],
)
def test_create_refuses(client: TestClient, db: Session, field: str, value: object) -> None:
    response = client.post(URL, json=factories.payload_for_task(db) | {field: value})
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"] == ["body", field]


def test_read(client: TestClient, db: Session) -> None:
    row = factories.make_task(db)
    assert client.get(f"{URL}/{row.id}").json()["id"] == row.id
    assert client.get(f"{URL}/999").status_code == 404


def test_update(client: TestClient, db: Session) -> None:
    row = factories.make_task(db)
    changes = factories.payload_for_task(db)
    updated = client.patch(f"{URL}/{row.id}", json=changes).json()
    assert updated.items() >= changes.items()
    assert client.patch(f"{URL}/{row.id}", json={}).json() == updated


def test_delete(client: TestClient, db: Session) -> None:
    row = factories.make_task(db)
    assert client.delete(f"{URL}/{row.id}").status_code == 204
    assert client.delete(f"{URL}/{row.id}").status_code == 404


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
