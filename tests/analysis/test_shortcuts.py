"""The loops that spare most input the dear, general way give what that way gives."""

import random
import re

from crawlsift.analysis import volatile
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.literals import Literals
from crawlsift.analysis.problems.lexicon.words import UNSPACED, fold, words_of
from crawlsift.urls import web_url

BASE = "https://a.test/folder/page"


def test_links_that_are_only_joined_are_what_the_url_parser_makes_of_them():
    chance, resolver = random.Random(0), LinkResolver(BASE)
    starts = ["", "/", "//", "https://b.test/", "http://", "https://www."]
    parts = [*"/./?-_~1aB'é \\:@%", "..", "%2e", "%2E", "xn--", "test", "b.test", "0x1", "a=b&c"]
    for _ in range(5000):
        reference = chance.choice(starts) + "".join(chance.choices(parts, k=chance.randint(1, 5)))
        if reference.strip():
            assert resolver.resolve(reference) == web_url(reference, BASE), reference


STAMPS = """2024-03-01 at 10:20:30Z|10:20:30 UTC|a minute ago|few days AGO|5 минут назад
|took 12 ms|generated in 0.2 seconds|deadbeef-0123-4567|Session ID : abc|requestid=x-y|views: 1,200
|served by web-eu-3|12 users online|visitor count : no. : 5|read 7 times
|views: 3 apples|ago|said|il y a 3 jours"""


def test_stamps_are_found_wherever_they_stand():
    chance, stamps = random.Random(0), STAMPS.replace("\n", "").split("|")
    plain = ["river", "the", "-", "川", "in", "\n"] * 25
    for _ in range(500):
        text = " ".join(chance.choices(stamps + plain, k=chance.randint(0, 80)))
        assert volatile.without_stamps(text) == volatile._ANY_STAMP.sub("", text), text


def test_literals_are_found_wherever_they_stand():
    chance = random.Random(0)
    for shortest in [3, 4, 5, 8] * 20:
        wanted = {bytes(chance.choices(b"ab", k=shortest + n)) for n in range(3)}
        data = bytes(chance.choices(b"ab\xff", (9, 9, 1), k=chance.randrange(400)))
        places = range(len(data))
        expected = sorted(
            (at, each) for each in wanted for at in places if data.startswith(each, at)
        )
        assert Literals(wanted).find_all(data) == expected
        assert Literals(wanted).occur_in(data) == bool(expected)


def test_words_are_runs_of_letters_or_of_digits_or_one_unspaced_character():
    chance, word = random.Random(0), re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|[{UNSPACED}]")
    for _ in range(2000):
        text = "".join(chance.choices("aZ 7_-’…\u2011ö²ßЖ川の한ก٣", k=chance.randrange(8)))
        assert words_of(text) == tuple(word.findall(fold(text))), text
