"""The parts that networks are built from, and the operations that they compute through."""
