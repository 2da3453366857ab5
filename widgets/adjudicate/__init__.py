"""Adjudicate: settling what people disagree on."""
