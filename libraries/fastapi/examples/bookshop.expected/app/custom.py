"""Your own routes and rules. Capy wrote this file once, and will not touch it again.

from app import crud, models
from app.database import Database

@router.get("/books/{row_id}/age")
def age(row_id: crud.PathId, db: Database) -> dict[str, str]:
    return {"since": crud.find(db, models.Book, row_id).created_at.isoformat()}

@crud.before("delete", models.Book)  # or "create", "update"
def keep_the_first(db: Database, row: models.Book) -> None:
    if row.id == 1:
        raise HTTPException(409, "The first one stays")
"""

from fastapi import APIRouter, FastAPI

from app.security import Protected

router = APIRouter(dependencies=[Protected])
public = APIRouter()


def setup(app: FastAPI) -> None:
    """Add middleware and exception handlers here."""
