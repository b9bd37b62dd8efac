"""What operators watch: counts summed over every process, and the state of the store."""
