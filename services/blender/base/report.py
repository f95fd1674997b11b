"""The latest news of each scene, by its name, for the panels."""

from dataclasses import dataclass, field


@dataclass
class Report:
    line: str = ""  # Progress, or a problem.
    is_problem: bool = False
    workers: int = 0  # As the server has them requested.
    notes: dict[str, list[str]] = field(default_factory=dict)


_reports: dict[str, Report] = {}


def report_of(scene: str) -> Report:
    return _reports.setdefault(scene, Report())
