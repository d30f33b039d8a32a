from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Query

from app import crud, models, schemas
from app.database import Database
from app.security import Protected

router = APIRouter(prefix="/devices", tags=["devices"], dependencies=[Protected])


@router.get("", response_model=schemas.Page[schemas.DeviceRead])
def list_devices(filters: Annotated[schemas.DeviceFilters, Query()], db: Database) -> crud.Listing:
    query = sa.select(models.Device)
    if filters.gateway_id is not None:
        query = query.where(models.Device.gateway_id == filters.gateway_id)
    return crud.paginate(db, models.Device, query, filters.sort, filters)


@router.post("", response_model=schemas.DeviceRead, status_code=201)
def create_device(data: schemas.DeviceCreate, db: Database) -> models.Device:
    return crud.save(db, models.Device(), data.model_dump())


@router.get("/{device_id}", response_model=schemas.DeviceRead)
def read_device(device_id: crud.PathId, db: Database) -> models.Device:
    return crud.find(db, models.Device, device_id)


@router.patch("/{device_id}", response_model=schemas.DeviceRead)
def update_device(device_id: crud.PathId, data: schemas.DeviceUpdate, db: Database) -> models.Device:
    row = crud.find(db, models.Device, device_id)
    return crud.save(db, row, data.model_dump(exclude_unset=True))


@router.delete("/{device_id}", status_code=204)
def delete_device(device_id: crud.PathId, db: Database) -> None:
    db.delete(crud.find(db, models.Device, device_id))
    db.commit()
