import time


class FastForward:
    """A clock that skips ahead where a crawl would only wait. Requests take their real time."""

    def __init__(self, ahead=0):
        self.ahead = ahead

    def time(self):
        return time.time() + self.ahead

    def sleep(self, seconds):
        self.ahead += seconds
