"""What the presets share: the parts of a network, the antecedent scorer, the attribute heads."""
