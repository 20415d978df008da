"""The model of Grobol (2019). docs/paper.md maps it to the text."""
