"""Untrusted pages in QtWebEngine: live in the window, or captured by offscreen workers."""
