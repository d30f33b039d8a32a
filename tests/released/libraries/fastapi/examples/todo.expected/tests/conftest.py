import os
from collections.abc import Iterator
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from sqlalchemy.orm import Session

from app.database import engine
from app.main import app
from tests import folder


@pytest.fixture
def anonymous() -> Iterator[TestClient]:
    with TestClient(app) as client:
        yield client
    Path(folder.name, "test.db").unlink()


@pytest.fixture
def client(anonymous: TestClient) -> TestClient:
    return TestClient(app, headers={"X-API-Key": os.environ["API_KEY"]})


@pytest.fixture
def db(anonymous: TestClient) -> Iterator[Session]:
    with Session(engine, expire_on_commit=False) as session:
        yield session
