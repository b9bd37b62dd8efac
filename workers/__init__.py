"""RQ jobs, and the dispatcher that enqueues them."""
