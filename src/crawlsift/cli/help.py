"""Help for commands with many flags: in sections, and with a hint at the flag that was meant."""

import click

from crawlsift.options.suggestions import intended_option

_SECTIONS = {
    "Scope": "scope-type include exclude depth ascend no-sitemaps no-assets no-probes topic forms"
    " form-words form-limit skip-mirrors keep-site",
    "Limits": "page-limit page-limit-per-seed size-limit time-limit max-body-size warc-size",
    "Politeness": "delay timeout retries user-agent-suffix ignore-robots",
    "Logins and network": "cookies header auth proxy ca-file allow-private",
    "Verdicts and text": "fail-on threshold adult-domains favor model",
    "Browser": "browser browser-path close-popups captcha-logo",
    "Machines": "workers store dask",
}
_SECTION_OF = {f"--{flag}": name for name, flags in _SECTIONS.items() for flag in flags.split()}


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Options", *_SECTIONS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows[_SECTION_OF.get(parameter.opts[-1], "Options")].append(row)
        for name in filter(rows.get, rows):
            with formatter.section(name):
                formatter.write_dl(rows[name])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            flags = {_as_name(flag): flag for each in self.params for flag in each.opts}
            if meant := intended_option(_as_name(error.option_name), flags):
                ctx.fail(f"No such option {error.option_name!r}. Did you mean {flags[meant]!r}?")
            raise


def _as_name(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")
