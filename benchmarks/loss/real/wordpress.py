"""WordPress with seeded posts, over a MariaDB of its own. Each post is a real page."""

import getpass
import json
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from benchmarks.loss.real.hosting import PHP, PHP_PACKAGES, daemon, php_site, require, run, truth_of
from benchmarks.loss.scoring import Truth
from benchmarks.loss.writing import Writer

_WORDPRESS = Path("/usr/share/wordpress")
_PACKAGES = PHP_PACKAGES | {
    "wordpress": str(_WORDPRESS),
    "wordpress-theme-twentytwentyone": f"{_WORDPRESS}/wp-content/themes/twentytwentyone",
    "mariadb-server": "/usr/sbin/mariadbd",
}
_SETTINGS = """<?php
define('DB_NAME', 'test');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{socket}');
define('WP_HOME', '{origin}');
define('WP_SITEURL', '{origin}');
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
# The sitemap would name every post, and leave the crawl nothing to find.
_NO_SITEMAP = "<?php add_filter('wp_sitemaps_enabled', '__return_false');"
_INSTALLER = """<?php
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
function wp_install_defaults() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline'));
wp_install('Notes', 'admin', 'a@example.org', true);
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');
foreach (json_decode(file_get_contents('php://stdin'), true) as $post) {
    $fields = ['post_status' => 'publish', 'post_author' => 1];
    $fields['post_category'] = [wp_create_category($post['category'])];
    $id = wp_insert_post($post + $fields);
    foreach ($post['comments'] as $text) {
        wp_insert_comment(['comment_post_ID' => $id, 'comment_content' => $text]);
    }
}
delete_option('rewrite_rules');
"""


def _posts(chance: random.Random) -> dict[str, dict]:
    """Eighty posts by their paths, some of a single sentence, with four silent years amid them."""
    write = Writer(chance, "en")
    categories, tags = ([write.name() for _ in range(count)] for count in (4, 15))
    day, posts = date(2012, 1, 1), {}
    for number in range(80):
        day += timedelta(4 * 365 if number == 50 else chance.randint(2, 25))
        slug = write.slug()
        posts[f"/{day:%Y/%m}/{slug}/"] = {
            "post_name": slug,
            "post_title": write.title(),
            "post_date": f"{day} 12:00:00",
            "post_content": write.paragraphs(4) if number % 6 else write.sentence(),
            "category": chance.choice(categories),
            "tags_input": chance.sample(tags, 2),
            "comments": [write.paragraph() for _ in range(chance.choice((0, 0, 1, 3)))],
        }
    return posts


@contextmanager
def _database(folder: Path) -> Iterator[Path]:
    socket = folder / "socket"
    options = ("--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}")
    run("mariadb-install-db", *options, "--auth-root-authentication-method=normal")
    command = ["/usr/sbin/mariadbd", *options, "--skip-networking", f"--socket={socket}"]
    with daemon(command, folder / "mariadb.log", "ready for connections"):
        yield socket


@contextmanager
def serve(seed: int) -> Iterator[Truth]:
    require(_PACKAGES)
    posts = _posts(random.Random(f"wordpress {seed}"))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # Debian's own copy takes its settings from /etc.
        root = folder / "site"
        run("cp", "--recursive", "--dereference", _WORDPRESS, root)
        (root / "wp-content/mu-plugins").mkdir()
        (root / "wp-content/mu-plugins/no-sitemap.php").write_text(_NO_SITEMAP)
        (folder / "install.php").write_text(_INSTALLER)
        with _database(folder) as socket, php_site(root, folder) as site:
            (root / "wp-config.php").write_text(_SETTINGS.format(socket=socket, origin=site.origin))
            run(*PHP, folder / "install.php", cwd=root, input=json.dumps(list(posts.values())))
            real = dict.fromkeys(posts, "")
            yield truth_of(site, ["/"], real, lambda target: target.partition("?")[0])
