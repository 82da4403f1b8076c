import pytest

from stabilizer.backends.opencl import OpenCLBackend
from stabilizer.backends.opencv import OpenCVBackend
from stabilizer.opencl.discovery import open_device


@pytest.fixture(scope="module", params=["opencl", "opencv"])
def backend(request):
    if request.param == "opencv":
        return OpenCVBackend()
    return OpenCLBackend(open_device(request.config.getoption("--device")))
