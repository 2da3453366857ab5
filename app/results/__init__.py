"""Everything numeric about a project.

`loading` reads it into a `Study` of arrays; a module for each analysis computes records of figures from that;
`views` lays records out as a document, which the command line, the window and the report each draw.
"""
