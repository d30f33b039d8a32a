from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Query

from app import crud, models, schemas
from app.database import Database
from app.security import Protected

router = APIRouter(prefix="/tasks", tags=["tasks"], dependencies=[Protected])


@router.get("", response_model=schemas.Page[schemas.TaskRead])
def list_tasks(filters: Annotated[schemas.TaskFilters, Query()], db: Database) -> crud.Listing:
    query = sa.select(models.Task)
    if filters.done is not None:
        query = query.where(models.Task.done == filters.done)
    if filters.q:
        query = query.where(crud.search(filters.q, models.Task.title))
    return crud.paginate(db, models.Task, query, filters.sort, filters)


@router.post("", response_model=schemas.TaskRead, status_code=201)
def create_task(data: schemas.TaskCreate, db: Database) -> models.Task:
    return crud.save(db, models.Task(), data.model_dump())


@router.get("/{task_id}", response_model=schemas.TaskRead)
def read_task(task_id: crud.PathId, db: Database) -> models.Task:
    return crud.find(db, models.Task, task_id)


@router.patch("/{task_id}", response_model=schemas.TaskRead)
def update_task(task_id: crud.PathId, data: schemas.TaskUpdate, db: Database) -> models.Task:
    row = crud.find(db, models.Task, task_id)
    return crud.save(db, row, data.model_dump(exclude_unset=True))


@router.delete("/{task_id}", status_code=204)
def delete_task(task_id: crud.PathId, db: Database) -> None:
    db.delete(crud.find(db, models.Task, task_id))
    db.commit()
