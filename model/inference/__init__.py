"""From a network's scores to mentions and chains."""
