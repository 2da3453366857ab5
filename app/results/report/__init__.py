"""The document on paper: HTML, tables, chart files and the terminal."""
