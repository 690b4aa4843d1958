"""The commands about rules."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seoaudit.analysis.finish import analysis_steps
from seoaudit.analysis.gate import exit_code
from seoaudit.analysis.requery import queries_differ, requery
from seoaudit.analysis.summary import summarise
from seoaudit.cli.project import add_run, open_run, project_rules, setting
from seoaudit.config import Config
from seoaudit.errors import UsageError
from seoaudit.export.files import Audit, export, write_summary
from seoaudit.export.terminal import command, console, print_summary
from seoaudit.rules.runner import Runner
from seoaudit.store.history import holding
from seoaudit.store.runs import Run


def analyse_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--config", metavar="FILE", help="Thresholds and rule switches to use instead of the run's")


def analyse(arguments: Namespace) -> int:
    run = open_run(arguments)
    if run.state != "finished":
        raise UsageError(f"run {run.id} is {run.state}; finish it first with: {command('resume', run)}")
    with holding(run):
        _analyse(run, arguments)
    return exit_code(run.summary, gated=run.options.gated)


def _analyse(run: Run, arguments: Namespace) -> None:
    config = Config.read(arguments.config) if arguments.config else run.config
    runner = Runner(project_rules(), config, run.options)
    runner.check_config(pipelines=config is run.config or bool(setting("ITEM_PIPELINES")))
    if run.options.accepted:
        config.accepted = list(dict.fromkeys([*run.config.accepted, *config.accepted]))
    new_queries = queries_differ(run, config)
    # Should this be killed, the run counts as not audited, rather than as one with few findings.
    unaudited = run.row.summary | {"audited": False, "score": None}
    run.update(options=run.row.options | {"audit": False}, summary=unaudited)
    if new_queries:
        requery(run, config)
    run.update(config=config.stored())
    for _, step in analysis_steps(run, runner):
        step()
    run.update(options=run.row.options | {"audit": True})
    folder = Path(str(run.options.out))
    summary = summarise(run, runner, "finished") | {"seconds": run.row.seconds}
    summary["files"] = export(Audit(run, runner, summary, folder), run.options.export)
    run.update(summary=summary)
    write_summary(summary, folder)
    print_summary(console(), summary, run)
