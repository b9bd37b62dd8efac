"""Finding opponents: who is looking, and who is put with whom."""
