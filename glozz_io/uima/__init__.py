"""UIMA's CAS in XMI, and the INCEpTION layers that carry mentions and chains in it."""
