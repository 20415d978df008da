"""The data folder. All of its SQL is here, and everything else goes through `Store`."""
