"""Puts a server through what production will, on loopback. scripts/trials runs these."""
