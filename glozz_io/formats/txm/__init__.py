"""TXM's texts, and the URS annotations beside them."""
