"""The formats with a row for each word: CoNLL-2012 and CorefUD."""
