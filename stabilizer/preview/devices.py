"""The OpenCL devices that a user can choose from."""

from ..opencl.discovery import candidates


def device_names() -> dict[str, str]:
    """The name of each OpenCL device, best first, by the `device` argument that chooses it."""
    return {str(candidate.number): candidate.name for candidate in candidates()}
