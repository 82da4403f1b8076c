from tests.backends.conftest import backend

__all__ = ["backend"]
