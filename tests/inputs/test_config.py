import unicodedata

import pytest

from crawlsift import UsageError, audit
from crawlsift.options.config import read_config, with_config
from crawlsift.options.credentials import cookie_file
from crawlsift.options.parsing import parse_options
from crawlsift.options.seed_files import gather_seeds
from tests.support.running import invoke, run_command
from tests.support.server import page


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="my crawl.toml"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("line", ["assets = false", "no-assets = true", 'No_Assets = "yes"'])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_spellings_of_a_switch(saved, line, encoding):
    config = read_config(saved(f"# café\r\xa0 {line}\r", encoding), "crawl")
    assert config.options == {"assets": False}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("page-limt = 3", "did you mean 'page-limit'"),
        ("no-asets = true", "did you mean 'no-assets'"),
        ("assets = false\nno-assets = true", "'assets' is set twice"),
        ("depth = 1\ndepth = 2", "line 2: this option is set twice"),
        ("\nauth = “a.test=ann:hunter2”", "line 2: it has typographic quotes"),
        ('cookies = "C:\\Users\\hunter2.txt"', "line 1: a backslash needs single quotes"),
        ('cookies = "C:\\new\\table.txt"', "'cookies' holds a control character; a backslash"),
        ("auth = a.test=ann:hunter2", "line 1: all but plain numbers needs quotes"),
        ("size-limit = 5GB", "needs quotes"),
        ("ascend = True", "in lower case"),
        ("depth: 3", "write name = value"),
        ("[audit]\ndelay = 1", "no option 'delay' in .audit."),
        ('[[seed]]\nurl = "a.test"\ndelay = 1', "number 1: .* belong above the first table"),
        ('[[seed]]\nurl = "a.test"\ndept = 1', "did you mean 'depth'"),
        ('[[seed]]\nurl = "a.test"\ndepth = -1', "number 1: --depth: -1 is not a whole number"),
        ('[[seed]]\nurl = "a.test"\n[[seed]]\nurl = "A.test/"', "2 has the URL of number 1"),
        ('[[seed]]\nurl = "ftp://ann:hunter2@a.test"', "its url is not an http"),
        ("[[seed]]\ndepth = 1", "needs one url"),
        ('seed = "a.test"', "did you mean 'seeds'"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="nesting"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is(saved, text, message):
    with pytest.raises(UsageError, match=message) as raised:
        read_config(saved(text), "crawl")
    assert "hunter2" not in str(raised.value)


def test_seeds_with_settings_of_their_own(saved):
    text = 'seeds = "a.test"\n[[seed]]\nurl = "B.test"\nscope-type = "Host"\nno-assets = true'
    config = read_config(saved(text), "crawl")
    seeds = gather_seeds(config.options["seeds"], [], (), config.seed_settings)
    assert seeds.urls == ("https://a.test/", "https://b.test/")
    assert seeds.settings == {"https://b.test/": {"scope_type": "host", "assets": False}}


def test_arguments_win_and_paths_start_at_the_file(saved, tmp_path):
    file = saved('collection = "c"\nassets = false\nauth = {a.test = "u:p"}\n[recrawl]\ndelay = 9')
    options = parse_options(
        with_config({"config": file, "no_assets": False}, "crawl").options, "crawl"
    )
    assert (options.collection, options.assets, options.delay) == (tmp_path / "c", True, 1)
    assert [field.host for field in options.auth] == ["a.test"]


def test_one_file_serves_every_command(saved, serve, tmp_path):
    site = serve(default=page("/a", "/b"))
    file = saved(
        f'seeds = ["{site.url}"]\ncollection = "c"\ndelay = "0,0"\nexclude = "/a"\nworkers = 0\n'
        'sitemaps = false\npolicy = "Uniform"\n[recrawl]\npage-limit = 1\n[audit]\npaths = "c"'
    )
    for command in ("crawl", "recrawl"):
        result = run_command(command, "--config", file)
        assert result.returncode == 0, result.stderr
    assert {site.url, f"{site.url}b"} <= {each.url for each in audit(config=file)}
    assert (site.targets[:2], len(site.targets)) == (["/", "/b"], 3)
    assert site.requests_for("/sitemap.xml") == []


@pytest.mark.parametrize(
    "line",
    [
        ".a.test\tTRUE\t/\tFALSE\t0\tsid\tx y",
        "#HttpOnly_.A.test  true  /  false  99999999999.5  sid  x y  ",
        ".a.test\tTRUE\t/\tFALSE\t\tsid\tx y\t\t",
    ],
)
def test_cookie_files_under_a_name_from_a_mac(saved, tmp_path, line):
    saved(f"# Netscape\r\n\r\n{line}", "utf-16", unicodedata.normalize("NFD", "clés 1.txt"))
    [cookie] = cookie_file(tmp_path / "clés 1.txt")
    assert cookie.line == ".a.test\tTRUE\t/\tFALSE\t0\tsid\tx y"


def test_true_is_no_host_and_json_is_no_list(tmp_path):
    (tmp_path / "a.toml").write_text("ignore-robots = true")
    (tmp_path / "a.txt").write_text('["https://a.test/", "https://b.test/"]')
    crawl = ("crawl", "-c", tmp_path / "c")
    assert "not true or false" in invoke(*crawl, "--config", tmp_path / "a.toml", status=2).stderr
    assert "is JSON" in invoke(*crawl, "--seed-file", tmp_path / "a.txt", status=2).stderr
