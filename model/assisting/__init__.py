"""Where a person's work meets a model: the suggestions around it, and what it teaches."""
