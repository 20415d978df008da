"""INCEpTION's documents, projects and exports."""
