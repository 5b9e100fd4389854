"""The words for months, weekdays and spans of time, in the languages most used on the web."""

from collections import defaultdict

_MONTHS = """
    january february march april may june july august september october november december
    januar februar märz april mai juni juli august september oktober november dezember
    janvier février mars avril mai juin juillet août septembre octobre novembre décembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
    gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
    januari februari maart april mei juni juli augustus september oktober november december
    januari februari mars april maj juni juli augusti september oktober november december
    januar februar marts april maj juni juli august september oktober november desember
    januari februari maret april mei juni juli agustus september oktober november desember
    stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada
    grudnia
    ledna února března dubna května června července srpna září října listopadu prosince
    ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
    января февраля марта апреля мая июня июля августа сентября октября ноября декабря
    січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
"""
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


MONTHS = _numbered(_MONTHS, 12) | {"mrt": {3}, "mrz": {3}}
WEEKDAYS = _numbered(_WEEKDAYS, 7)
