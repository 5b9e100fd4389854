"""The words for months, weekdays and spans of time, in the languages most used on the web."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

MONTHS_FILE = Path(__file__).with_name("months.txt")
_MOST_USED = "en de fr es pt it nl sv da no id pl cs tr ru uk"
_WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday
    montag dienstag mittwoch donnerstag freitag samstag sonntag
    mo di mi do fr sa so
    lundi mardi mercredi jeudi vendredi samedi dimanche
    lunes martes miércoles jueves viernes sábado domingo
    segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo
    lunedì martedì mercoledì giovedì venerdì sabato domenica
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
    måndag tisdag onsdag torsdag fredag lördag söndag
    mandag tirsdag onsdag torsdag fredag lørdag søndag
    senin selasa rabu kamis jumat sabtu minggu
    poniedziałek wtorek środa czwartek piątek sobota niedziela
    pondělí úterý středa čtvrtek pátek sobota neděle
    pazartesi salı çarşamba perşembe cuma cumartesi pazar
    понедельник вторник среда четверг пятница суббота воскресенье
    понеділок вівторок середа четвер пʼятниця субота неділя
    月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日
    星期一 星期二 星期三 星期四 星期五 星期六 星期日
    월요일 화요일 수요일 목요일 금요일 토요일 일요일
"""
_DAY = 86400

# How the words begin. "Semaine" and "second", or "month" and "minute", part early enough.
UNIT_STEMS = {
    1: "sec sek seg detik saniye сек 秒 초",
    60: "min menit dakika мин хвил 分 분",
    3600: """hour hr stund heure hora ora ore uur godz tim jam hodin saat час годин
        時間 小时 小時 시간""",
    _DAY: "day tag jour día dia giorn dag døgn dn dzie hari gün дн ден 日 天 일",
    7 * _DAY: """week woche sema settiman weke tyg tydz veck uge uke minggu týd hafta недел тиж
        週 周 주""",
    30 * _DAY: """month monat mois mes mês maand mies månad måned bulan měsíc ay месяц місяц
        か月 ヶ月 个月 個月 개월""",
    365 * _DAY: "year yr jahr an año jaar lat rok år tahun yıl год лет рік рок 年 년",
}


def _numbered(names: str, cycle: int) -> dict[str, set[int]]:
    """An abbreviation may stand for several: "jui" for juin and juillet."""
    numbers = defaultdict(set)
    for index, name in enumerate(names.split()):
        for spelling in (name, name[:3], name[:4]):
            numbers[spelling].add(index % cycle + 1)
    return dict(numbers)


def month_names() -> Iterator[tuple[str, list[str]]]:
    """Yield each language with its twelve months: spellings between commas, that of dates first."""
    for line in MONTHS_FILE.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            language, *months = line.split()
            yield language, months


_MONTHS = " ".join(
    month.partition(",")[0]
    for language, months in month_names()
    if language in _MOST_USED.split()
    for month in months
)
MONTHS = _numbered(_MONTHS, 12) | {"mrt": {3}, "mrz": {3}}
WEEKDAYS = _numbered(_WEEKDAYS, 7)
