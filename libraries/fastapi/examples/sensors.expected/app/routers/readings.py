from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Query

from app import crud, models, schemas
from app.database import Database
from app.security import Protected

router = APIRouter(prefix="/readings", tags=["readings"], dependencies=[Protected])


@router.get("", response_model=schemas.Page[schemas.ReadingRead])
def list_readings(filters: Annotated[schemas.ReadingFilters, Query()], db: Database) -> crud.Listing:
    query = sa.select(models.Reading)
    if filters.device_id is not None:
        query = query.where(models.Reading.device_id == filters.device_id)
    if filters.quantity is not None:
        query = query.where(models.Reading.quantity == filters.quantity)
    return crud.paginate(db, models.Reading, query, filters.sort, filters)


@router.post("", response_model=schemas.ReadingRead, status_code=201)
def create_reading(data: schemas.ReadingCreate, db: Database) -> models.Reading:
    return crud.save(db, models.Reading(), data.model_dump())
