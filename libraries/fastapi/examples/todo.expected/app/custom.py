"""Your own routes and rules. Capy wrote this file once, and will not touch it again.

from app import crud, models
from app.database import Database

@router.get("/tasks/{row_id}/age")
def age(row_id: crud.PathId, db: Database) -> dict[str, str]:
    return {"since": crud.find(db, models.Task, row_id).created_at.isoformat()}

@crud.before("delete", models.Task)  # or "create", "update"
def keep_the_first(db: Database, row: models.Task) -> None:
    if row.id == 1:
        raise HTTPException(409, "The first one stays")
"""

from fastapi import APIRouter, FastAPI

from app.security import Protected

router = APIRouter(dependencies=[Protected])
public = APIRouter()


def setup(app: FastAPI) -> None:
    """Add middleware and exception handlers here."""
