"""Running a trace again, checking it against its recording, and comparing pages."""
