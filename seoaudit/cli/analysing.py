"""The commands about rules."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seoaudit.analysis.finish import analysis_steps
from seoaudit.analysis.summary import summarise
from seoaudit.cli.project import open_run, project_rules
from seoaudit.config import Config
from seoaudit.errors import UsageError
from seoaudit.export.files import export, write_summary
from seoaudit.export.terminal import command, console, print_summary
from seoaudit.rules.runner import Runner


def analyse_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=int, metavar="RUN")
    parser.add_argument("--config", metavar="FILE", help="Thresholds and rule switches to use instead of the run's")


def analyse(arguments: Namespace) -> None:
    run = open_run(arguments)
    if run.state != "finished":
        raise UsageError(f"run {run.id} is {run.state}; finish it first with: {command('resume', run)}")
    config = Config.read(arguments.config) if arguments.config else run.config
    runner = Runner(project_rules(), config)
    runner.check_config()
    # Should this be killed, the run counts as not audited, rather than as one with few findings.
    unaudited = run.row.summary | {"audited": False, "score": None}
    run.update(config=config.stored(), options=run.row.options | {"audit": False}, summary=unaudited)
    for _, step in analysis_steps(run, runner):
        step()
    run.update(options=run.row.options | {"audit": True})
    folder = Path(str(run.options.out))
    summary = summarise(run, runner, "finished") | {"seconds": run.row.seconds}
    run.update(summary=summary)
    summary["files"] = export(run, run.options.export, folder)
    write_summary(summary, folder)
    print_summary(console(), summary, run)
