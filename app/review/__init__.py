"""One person at work: their queue, drafts, answers and undo history."""
