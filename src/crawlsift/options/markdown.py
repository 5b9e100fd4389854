"""The flags of every command that gives Markdown."""

import click

no_links_flag = click.option(
    "--no-links", is_flag=True, help="In Markdown, give only the words of links."
)
no_pictures_flag = click.option(
    "--no-pictures", is_flag=True, help="In Markdown, give no pictures."
)
