"""The form that a protocol's questions make."""
