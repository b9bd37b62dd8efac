"""What operators do to the store: backups, archiving, importing, rebuilding, erasure, rulings and migrations."""
