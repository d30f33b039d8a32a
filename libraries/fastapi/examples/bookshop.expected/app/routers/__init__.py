from app.routers import books, orders

ROUTERS = [
    books.router,
    orders.router,
]
