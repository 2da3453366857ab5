"""Moving rows between projects: packs, returned work, merging, copying and checking."""
