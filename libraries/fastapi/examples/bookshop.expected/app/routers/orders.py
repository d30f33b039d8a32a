from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query

from app import crud, enums, models, schemas
from app.database import Database
from app.security import Protected

router = APIRouter(prefix="/api/v1/orders", tags=["orders"], dependencies=[Protected])


@router.get("", response_model=schemas.Page[schemas.OrderRead])
def list_orders(filters: Annotated[schemas.OrderFilters, Query()], db: Database) -> crud.Listing:
    query = sa.select(models.Order)
    if filters.book_id is not None:
        query = query.where(models.Order.book_id == filters.book_id)
    if filters.email is not None:
        query = query.where(models.Order.email == filters.email)
    if filters.status is not None:
        query = query.where(models.Order.status == filters.status)
    return crud.paginate(db, models.Order, query, filters.sort, filters)


@router.post("", response_model=schemas.OrderRead, status_code=201)
def create_order(data: schemas.OrderCreate, db: Database) -> models.Order:
    return crud.save(db, models.Order(), data.model_dump())


@router.get("/{order_id}", response_model=schemas.OrderRead)
def read_order(order_id: crud.PathId, db: Database) -> models.Order:
    return crud.find(db, models.Order, order_id)


@router.post("/{order_id}/ship", response_model=schemas.OrderRead)
def ship_order(order_id: crud.PathId, db: Database) -> models.Order:
    row = crud.find(db, models.Order, order_id, lock=True)
    if row.status not in {enums.OrderStatus.PAID}:
        raise HTTPException(409, "status must be paid")
    return crud.save(db, row, {"status": enums.OrderStatus.SHIPPED})


@router.post("/{order_id}/cancel", response_model=schemas.OrderRead)
def cancel_order(order_id: crud.PathId, db: Database) -> models.Order:
    row = crud.find(db, models.Order, order_id, lock=True)
    if row.status not in {enums.OrderStatus.PENDING, enums.OrderStatus.PAID}:
        raise HTTPException(409, "status must be pending or paid")
    return crud.save(db, row, {"status": enums.OrderStatus.CANCELLED})
