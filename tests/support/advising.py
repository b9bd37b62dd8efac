"""A worker that gives advice, beside a service that runs in this process."""

import threading
from contextlib import contextmanager

from eonlog.events.store.schedule import EXPERTS_LANE


@contextmanager
def adviser(world):
    """It runs in a thread, since a request waits for it."""
    task, done = world.workplace.tasks["advice"], threading.Event()

    def work():
        while not done.wait(0.005):
            if task.is_pending():
                task.run()

    world.service.heartbeats.beat([EXPERTS_LANE], "adviser", world.clock())
    thread = threading.Thread(target=work, name="adviser")
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        world.service.heartbeats.leave([EXPERTS_LANE], "adviser")
