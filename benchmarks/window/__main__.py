"""The command: it makes the footage, and gives each part of the benchmark a window of its own."""

from stabilizer.process import defer_unused_imports, take_ownership

take_ownership()  # as `stabilizer gui` does, before NumPy is imported
defer_unused_imports()

from .running import main  # noqa: E402

main()
