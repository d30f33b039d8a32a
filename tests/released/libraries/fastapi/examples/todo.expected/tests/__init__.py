import os
import tempfile

# Set before the app is imported, so that the tests can never reach a real database.
folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ["DATABASE_URL"] = f"sqlite:///{folder.name}/test.db"
os.environ["API_KEY"] = "key-for-the-tests-only"
