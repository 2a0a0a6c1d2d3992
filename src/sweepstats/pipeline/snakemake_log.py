"""A Snakemake logger plugin that keeps the run's events and lines, in place of printing them."""

from dataclasses import dataclass, field
from logging import INFO, LogRecord
from types import ModuleType

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

_NAME = "sweepstats"


@dataclass
class RunLog:
    lines: list[str] = field(default_factory=list)
    """What Snakemake would have printed."""
    executed: bool = False
    """Whether Snakemake was asked to bring the results up to date, and not for a listing or a graph."""
    started: list[int] = field(default_factory=list)
    n_done: int = 0
    n_jobs: int = 0

    def register(self) -> str:
        """Make this a plugin of this process alone, and return its name for `--logger`."""
        log = self

        class LogHandler(LogHandlerBase):
            writes_to_stream = has_filter = True
            writes_to_file = has_formatter = needs_rulegraph = False

            def emit(self, record: LogRecord) -> None:
                log.note(record)
                if record.levelno >= INFO and (line := self.format(record)):
                    log.lines.append(line)

        plugin = ModuleType(_NAME)
        vars(plugin)["LogHandler"] = LogHandler
        registry = LoggerPluginRegistry()
        registry.register_plugin(registry.module_prefix + _NAME, plugin)
        return _NAME

    def note(self, record: LogRecord) -> None:
        facts = vars(record)
        match facts.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self.executed = True
            case LogEvent.JOB_INFO:
                self.started.append(facts["jobid"])
            case LogEvent.PROGRESS:
                self.n_done, self.n_jobs = facts["done"], facts["total"]
