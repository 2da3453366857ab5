"""One module per format: files to records, with no database. `registry` lists them."""
