"""Rebalance and scale plans, made with placement."""
