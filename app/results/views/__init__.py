"""From records of figures to sections of a document: the choice of charts, and the words."""
