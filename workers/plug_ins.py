"""The process that follows plug-ins' read models, each in a thread. It exists only if one is installed."""

import os
import threading
import time

import structlog

from eonlog.garbage import collect_steadily
from eonlog.logs import fault
from eonlog.loop import use_uvloop
from eonlog.projections.plug_ins.host import Stopped
from eonlog.projections.plug_ins.installed import Runner
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers.jobs import STORE_ERRORS
from eonlog.workers.process import SLOW_WORK_NICENESS

log = structlog.get_logger()

_LOOK_EVERY_SECONDS = 0.5
_AFTER_AN_OUTAGE_SECONDS = 2.0
_LONGEST_BACKOFF_SECONDS = 300


def run_plug_ins(settings: Settings) -> None:
    os.nice(SLOW_WORK_NICENESS)
    use_uvloop()
    for runner in Service.open(settings).plug_ins.runners():
        threading.Thread(target=_keep_following, args=(runner,), daemon=True).start()
    collect_steadily()
    threading.Event().wait()  # Until a signal's handler exits. The supervisor then ends the folds' processes.


def _keep_following(runner: Runner) -> None:
    pause = _LOOK_EVERY_SECONDS
    while True:
        try:
            while runner.follow():
                pass
            pause = _LOOK_EVERY_SECONDS
        except STORE_ERRORS as error:
            log.warning("store_unavailable", projection=runner.name, error=type(error).__name__)
            pause = _AFTER_AN_OUTAGE_SECONDS
        except Exception as error:
            cause = {"cause": str(error)} if isinstance(error, Stopped) else fault(error)
            log.error("read_model_stopped", projection=runner.name, **cause)
            pause = min(2 * pause, _LONGEST_BACKOFF_SECONDS)
        time.sleep(pause)
