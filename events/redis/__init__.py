"""Reaching Redis: connections, URLs, Cluster, replicas, batching, its time and the names of keys."""
