"""Help for commands with many flags: in sections, and with a hint at the flag that was meant."""

import click

from crawlsift.options.declarations import DECLARATIONS, SECTION_STARTS
from crawlsift.options.suggestions import intended_option


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        section_of, section = {}, "Options"
        for name in DECLARATIONS:
            section = SECTION_STARTS.get(name, section)
            section_of[name] = section_of[f"no_{name}"] = section
        rows: dict[str, list[tuple[str, str]]] = {name: [] for name in section_of.values()}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows[section_of.get(parameter.name or "", "Options")].append(row)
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
