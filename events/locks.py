"""A lock for a few lines that never wait for anything.

Under gevent no other greenlet can run during such lines, so only real threads need keeping out. gevent leaves this
native lock as it is, and it costs a tenth of the one that gevent puts in place of `threading.Lock`.
"""

from _thread import RLock as BriefLock

__all__ = ["BriefLock"]
