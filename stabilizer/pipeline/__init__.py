"""The work behind the public calls, on plain data: their stages, threads, progress and reports."""
