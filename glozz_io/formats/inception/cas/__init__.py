"""UIMA's CAS, in each of the three forms that INCEpTION writes."""
