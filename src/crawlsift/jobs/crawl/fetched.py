"""What the scheduler hands on."""

import uuid
from datetime import UTC, datetime
from typing import NamedTuple

from crawlsift.capture import Capture, Failure
from crawlsift.page import Role
from crawlsift.request import Task


class Fetched(NamedTuple):
    capture: Capture
    task: Task | None
    """None for a request that was never in the queue, such as one for robots.txt."""
    was_requested: bool = True
    is_shelved: bool = False
    """Whether it was skipped by a learnt rule."""


def unrequested_capture(url: str, role: Role, seed: str | None, failure: Failure) -> Capture:
    return Capture(
        record_id=uuid.uuid4().urn,
        url=url,
        fetched_at=datetime.now(UTC),
        role=role,
        seed=seed,
        failure=failure,
    )
