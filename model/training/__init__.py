"""Fitting a network: one loop, and the stages that it runs."""
