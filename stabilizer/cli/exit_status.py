"""The command's exit statuses, as docs/cli.md lists them."""

from .. import process

OK = 0
FAILED = 1
USAGE_ERROR = 2
DISK_FULL = 3
INTERRUPTED = process.INTERRUPTED
