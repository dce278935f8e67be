"""What a rebalance aims for: the built-in goals, and the descheduler's strategies."""
