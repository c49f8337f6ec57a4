"""Seeded random race-free kernels, whose results every correct device must agree on."""
