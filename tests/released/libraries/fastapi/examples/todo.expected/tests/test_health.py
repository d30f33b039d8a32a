from fastapi.testclient import TestClient


def test_health(anonymous: TestClient) -> None:
    assert anonymous.get("/health").json() == {"status": "ok"}
