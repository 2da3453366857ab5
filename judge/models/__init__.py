"""Talking to vision models: what is sent, how each provider wants it, and how a reply is read."""
