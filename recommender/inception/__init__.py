"""INCEpTION's external recommender protocol, and the suggestions that travel on it."""
