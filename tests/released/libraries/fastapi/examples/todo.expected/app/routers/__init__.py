from app.routers import tasks

ROUTERS = [
    tasks.router,
]
