"""Runs the tests that `prove` asks for, and writes what happens to a journal.

With MIRROR_AUDIT_REQUEST it runs that one request. Otherwise it collects the tests once, and forks
for each request that it reads, so that a bug costs no start-up.
"""

import builtins
import gc
import json
import os
import signal
import sys
import threading
import time

import pytest

# Taken now, since pytest is about to replace the standard streams, and tests may replace the rest.
REQUESTS = os.fdopen(os.dup(0))
LOG = os.dup(2)
REQUEST = os.environ.pop("MIRROR_AUDIT_REQUEST", None)
open_file, write, close, clock = os.open, os.write, os.close, time.perf_counter
journal = os.environ["MIRROR_AUDIT_JOURNAL"]
active = os.environ["MIRROR_AUDIT_BUG"]
current = "\t"
reports = []


def note(*fields):
    file = open_file(journal, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    write(file, ("\t".join(map(str, fields)) + "\n").encode("utf-8", "replace"))
    close(file)


def name_of(node):
    return f"{node.path}\t{' '.join(node.nodeid.partition('::')[2].split())}"


def enter(test):
    """Tells the switch whose turn it is: that in this process, and any that is yet to start."""
    global current
    current = os.environ["MIRROR_AUDIT_TEST"] = test
    os.environ.update(MIRROR_AUDIT_JOURNAL=journal, MIRROR_AUDIT_BUG=active)
    switch = getattr(builtins, "mirror_audit_bug", None)
    if switch:
        switch.active = int(active) if active else None
        switch.journal, switch.test, switch.seen = journal, test, set()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config):
    early_config.known_args_namespace.cov_source = []
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config):
    options = {"numprocesses": 0, "dist": "no", "cov_source": [], "maxfail": 0, "tbstyle": "no"}
    vars(config.option).update(options)
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    report = (yield).get_result()
    if report.failed:
        write(LOG, f"{report.longrepr}\n".encode("utf-8", "replace"))
        note("fail", 0, name_of(collector))


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef, request):
    """What a shared fixture reaches counts for every test that may use it."""
    outer = current
    if fixturedef.scope != "function":
        enter(f"{request.node.path}\t" if fixturedef.scope in ("class", "module") else "\t")
    yield
    if current != outer:
        enter(outer)


def pytest_runtest_logreport(report):
    reports.append(report)


def run(session, request):
    items = session.items
    if request["tests"] is not None:
        by_name = {}
        for item in items:
            by_name.setdefault(name_of(item), []).append(item)
        items = [item for name in request["tests"] for item in by_name.get(name, [])]
    for item, following in zip(items, [*items[1:], None]):
        name, started = name_of(item), clock()
        note("start", name)
        enter(name)
        reports.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        failed = any(it.failed for it in reports)
        skipped = any(it.skipped and not hasattr(it, "context") for it in reports)
        # A test that skips itself after it has run the code could have failed before that.
        switch = getattr(builtins, "mirror_audit_bug", None)
        if any(it.when == "call" and not hasattr(it, "wasxfail") for it in reports):
            skipped = skipped and not (switch and switch.seen)
        note("fail" if failed else "skip" if skipped else "pass", clock() - started, name)
        if failed and request["stops"]:
            break
    note("done")


def serve(session):
    global journal, active
    # A fork would lose the other threads, and on macOS the system's libraries do not survive one.
    if sys.platform != "linux" or threading.active_count() > 1:
        return
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Or a collection in a fork would go through, and so copy, all the memory that it shares.
    gc.freeze()
    note("ready")
    for line in REQUESTS:
        request = json.loads(line)
        if os.fork() == 0:
            try:
                journal, active = request["journal"], request["bug"]
                note("fork", os.getpid())
                os.setpgid(0, request["group"])
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                # Each fork needs files of its own to capture output in.
                capture = session.config.pluginmanager.getplugin("capturemanager")
                if capture:
                    capture.stop_global_capturing()
                    capture.start_global_capturing()
                    capture.suspend_global_capture()
                run(session, request)
            finally:
                os._exit(0)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    if REQUEST:
        with open(REQUEST, encoding="utf-8") as file:
            request = json.load(file)
        run(session, request)
    else:
        serve(session)
    os._exit(0)
