"""`python -m stabilizer`, which is the command."""

from .cli import main

main()
