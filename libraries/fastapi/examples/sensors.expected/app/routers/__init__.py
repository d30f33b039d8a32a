from app.routers import devices, readings

ROUTERS = [
    devices.router,
    readings.router,
]
