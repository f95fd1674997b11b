"""Preferences, settings and panels."""
