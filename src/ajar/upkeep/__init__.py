"""Keeps a house for months: its service, its checks, its backups and its forgetting."""
