"""A reader of the feed that keeps all that it is given, and holds that to the feed's promises."""

from collections import defaultdict


class Reading:
    def __init__(self, *, may_repeat=False):
        """A reader from the start may get an event again, until it is first caught up."""
        self.cursor, self.may_repeat = None, may_repeat
        self.events, self.unreadable, self.problems = defaultdict(list), [], []

    def take(self, page):
        for item in page["items"]:
            self._take_item(item)
        self.cursor = page["cursor"]
        self.may_repeat &= not page["caught_up"]
        return page

    def catch_up(self, fetch):
        """`fetch` gives the page after a cursor."""
        while not self.take(fetch(self.cursor))["caught_up"]:
            pass
        return self

    def heads(self):
        return {match: [(event["seq"], event["hash"]) for event in events] for match, events in self.events.items()}

    def _take_item(self, item):
        match, event = item["match"], item["event"]
        if event is None:
            self.unreadable.append(item)
            return
        known = self.events[match]
        if not known or event["seq"] == known[-1]["seq"] + 1:
            known.append(event)
        elif event["seq"] > known[-1]["seq"]:
            self.problems.append(f"{match}: event {event['seq']} came after a gap")
        elif not (self.may_repeat and any(each["hash"] == event["hash"] for each in known)):
            self.problems.append(f"{match}: event {event['seq']} came again")
