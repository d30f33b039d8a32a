from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Query

from app import crud, models, schemas
from app.database import Database
from app.security import Protected

router = APIRouter(prefix="/api/v1/books", tags=["books"])


@router.get("", response_model=schemas.Page[schemas.BookRead])
def list_books(filters: Annotated[schemas.BookFilters, Query()], db: Database) -> crud.Listing:
    query = sa.select(models.Book)
    if filters.q:
        query = query.where(crud.search(filters.q, models.Book.title))
    return crud.paginate(db, models.Book, query, filters.sort, filters)


@router.post("", response_model=schemas.BookRead, status_code=201, dependencies=[Protected])
def create_book(data: schemas.BookCreate, db: Database) -> models.Book:
    return crud.save(db, models.Book(), data.model_dump())


@router.get("/{book_id}", response_model=schemas.BookRead)
def read_book(book_id: crud.PathId, db: Database) -> models.Book:
    return crud.find(db, models.Book, book_id)


@router.patch("/{book_id}", response_model=schemas.BookRead, dependencies=[Protected])
def update_book(book_id: crud.PathId, data: schemas.BookUpdate, db: Database) -> models.Book:
    row = crud.find(db, models.Book, book_id)
    return crud.save(db, row, data.model_dump(exclude_unset=True))


@router.delete("/{book_id}", status_code=204, dependencies=[Protected])
def delete_book(book_id: crud.PathId, db: Database) -> None:
    db.delete(crud.find(db, models.Book, book_id))
    db.commit()
