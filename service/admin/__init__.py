"""What operators do to the store: backups, archiving, importing and rebuilding."""
