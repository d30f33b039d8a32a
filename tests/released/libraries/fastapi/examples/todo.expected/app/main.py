from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import sqlalchemy as sa
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import DataError, IntegrityError

from app.database import Database, Entity, engine
from app.routers import ROUTERS


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    Entity.metadata.create_all(engine)
    yield
    engine.dispose()


app = FastAPI(
    title="To-do list",
    lifespan=lifespan,
)
for router in ROUTERS:
    app.include_router(router)


@app.exception_handler(IntegrityError)
def conflict(request: Request, error: IntegrityError) -> JSONResponse:
    # The database's own message would give away the schema and other rows' values.
    return JSONResponse({"detail": "A unique value is taken, or a related record is missing or still in use"}, 409)


@app.exception_handler(DataError)
def unstorable(request: Request, error: DataError) -> JSONResponse:
    return JSONResponse({"detail": "The database cannot store one of the values"}, 422)


@app.exception_handler(RequestValidationError)
def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    # FastAPI's own answer repeats the input, and so fails on one that is not JSON, such as NaN.
    problems = [{key: problem[key] for key in ("type", "loc", "msg")} for problem in error.errors()]
    return JSONResponse({"detail": problems}, 422)


@app.get("/health", tags=["health"])
def health(db: Database) -> dict[str, str]:
    db.execute(sa.select(1))
    return {"status": "ok"}
