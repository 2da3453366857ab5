"""Proofdesk: grade web agents' runs and measure automatic judges against people."""
