"""Read models, kept up from the store. Each can be deleted, and made again from the logs."""
