"""Operations on a project, free of Qt: the Python API, review state and the command line."""
