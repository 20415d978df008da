"""The forms that suggestions take on a layer: entity labels, arcs, and values of a feature."""
