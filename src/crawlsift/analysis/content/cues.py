"""Phrases with which pages label what is not their content, in some thirty languages."""

from enum import IntEnum
from itertools import groupby
from operator import itemgetter

import cython

from crawlsift.analysis.compiled import native as c


class Cue(IntEnum):
    NONE = 0
    ADVERT = 1
    TEASER = 2
    COMMENTS = 3
    APPEAL = 4
    CREDIT = 5


_PHRASES = {
    Cue.ADVERT: """
        ad, ads, advert, advertisement, advertisements, advertising, advertorial, sponsored,
        sponsored content, sponsored link, sponsored links, sponsored by, promoted, paid content,
        promoted content, partner content, story continues, article continues, continue reading
        below, scroll to continue, skip advertisement, anzeige, werbung, gesponsert, publicité,
        sponsorisé, contenu sponsorisé, la suite après, publicidad, patrocinado, anuncio,
        publicidade, anúncio, continua após a publicidade, continua depois da publicidade,
        lees verder onder, dalsza część artykułu, la suite après cette publicité,
        pubblicità, sponsorizzato, advertentie, gesponsord, annons, annonse, annonce, mainos,
        reklama, reklame, reklam, materiał sponsorowany, dalszy ciąg, inzerce, hirdetés,
        publicitate, oglas, iklan, quảng cáo, реклама, на правах рекламы, διαφήμιση, إعلان,
        פרסומת, विज्ञापन, โฆษณา, 광고, pr, 広告, スポンサーリンク, スポンサードリンク, 广告, 廣告,
        推广, 赞助, 贊助
    """,
    Cue.TEASER: """
        read more, read also, also read, read next, read on, read this, must read, related,
        related article, related articles, related story, related stories, related post,
        related posts, related content, related reading, related coverage, recommended,
        recommended reading, see also, see more, also see, more, more on, more from, more stories,
        don't miss, don’t miss, you may also like, you might also like, you may like, up next,
        trending, most read, most popular, watch, editor's picks, also on, lesen sie auch,
        lesen sie hier, lesen sie mehr, lies auch, auch interessant, auch lesen, auch spannend,
        mehr zum thema, zum thema, mehr dazu, weiterlesen, lesetipp, passend dazu, das könnte,
        ähnliche artikel, ähnliche beiträge, weitere artikel, meistgelesen, lire aussi,
        à lire aussi, a lire aussi, à lire également, à voir aussi, voir aussi, sur le même sujet,
        lire la suite, lee también, lea también, leer más, leer también, ver también, te puede
        interesar, le puede interesar, también te puede, más información, noticias relacionadas,
        leia também, leia mais, veja também, saiba mais, leggi anche, potrebbe interessarti,
        articoli correlati, lees ook, lees meer, läs också, läs mer, läs även, les også, læs også,
        lue myös, czytaj także, czytaj też, czytaj również, czytaj więcej, przeczytaj, zobacz,
        zobacz także, zobacz też, zobacz również, polecamy, więcej, čtěte také, přečtěte si,
        související, citește și, olvasd el, pročitajte, ilgili haber, baca juga, xem thêm,
        читайте также, читайте ещё, читайте еще, читайте також, смотрите также, по теме,
        материалы по теме, новости по теме, ссылки по теме, подробнее, διαβάστε επίσης,
        διαβάστε ακόμη, δείτε επίσης, σχετικά άρθρα, اقرأ أيضا, اقرأ أيضاً, ये भी पढ़ें,
        यह भी पढ़ें, อ่านเพิ่มเติม, ข่าวที่เกี่ยวข้อง, 관련기사, 관련 기사, 関連記事, あわせて読みたい,
        おすすめ, 相关, 相關, 延伸阅读, 延伸閱讀, 推荐阅读, 推薦閱讀, 热门, 更多
    """,
    Cue.COMMENTS: """
        comment, comments, leave a reply, leave a comment, add a comment, post a comment, reply,
        kommentar, kommentare, schreibe einen kommentar, antworten, commentaire, commentaires,
        laisser un commentaire, répondre, comentarios, comentários, deja un comentario, responder,
        commenti, rispondi, reacties, kommentarer, komentarze, dodaj komentarz, skomentuj,
        odpowiedz, komentáře, yorumlar, komentar, комментарии, комментариев, комментировать,
        добавить комментарий, ответить, коментарі, σχόλια, تعليقات, 댓글, コメント, 评论, 評論,
        网友评论, 发表评论, 我要评论, 回复
    """,
    Cue.APPEAL: """
        subscribe, sign up, follow us, follow, share, click here, download the, newsletter,
        support us, donate, print, abonnieren, folgen sie, teilen, drucken, jetzt, abonnez-vous,
        suivez, partager, imprimer, suscríbete, síguenos, compartir, imprimir, compartilhe, assine,
        iscriviti, condividi, stampa, delen, dela, udostępnij, podziel się, drukuj, wyślij, sdílet,
        paylaş, bagikan, подписывайтесь, подпишитесь, поделиться, версия для печати, εκτύπωση,
        μοιραστείτε, 구독, 공유, シェア, 分享, 打印, 订阅, 訂閱
    """,
    Cue.CREDIT: """
        ©, copyright, all rights reserved, photo, image, credit, source, tags, filed under,
        posted in, foto, bild, quelle, schlagwörter, crédit, fuente, etiquetas, fonte, fot, źródło,
        tagi, zdroj, фото, источник, теги, все права, πηγή, 사진, 写真, 来源, 來源, 责任编辑, 责编,
        编辑, 版权, 版權, 标签, 免责声明
    """,
}
CUE_OF_PHRASE = {
    " ".join(phrase.split()): cue
    for cue, phrases in _PHRASES.items()
    for phrase in phrases.split(",")
}
_LONGEST_FIRST = sorted(CUE_OF_PHRASE, key=lambda phrase: (phrase[0], -len(phrase)))
_BY_FIRST_LETTER = {first: tuple(same) for first, same in groupby(_LONGEST_FIRST, itemgetter(0))}
_LONGEST_BULLET = 5
_LABEL_ENDS = frozenset(["", *":：|>»›→]】)）-–—…"])


def opening_cue(opening: str) -> tuple[Cue, bool]:
    """Return the cue that a text opens with, and whether that stands apart as a label."""
    text: str = opening.lower()
    start: c.Int
    for start in range(min(len(text), _LONGEST_BULLET + 1)):
        if phrase := _phrase_at(text, start):
            rest = text[start + len(phrase) :]
            is_compound = rest.startswith("-") and bool(rest.strip("-"))
            return CUE_OF_PHRASE[phrase], rest.lstrip()[:1] in _LABEL_ENDS and not is_compound
        if text[start].isalpha():
            break
    return Cue.NONE, False


@cython.cfunc
def _phrase_at(text: str, start: c.Int) -> str:
    """Scripts from Thai on have no spaces, so there a phrase may run into the next word."""
    phrase: str
    for phrase in _BY_FIRST_LETTER.get(text[start], ()):
        stop: c.Int = start + len(phrase)
        if text.startswith(phrase, start) and (
            stop == len(text) or not text[stop].isalpha() or text[stop - 1] >= "\u0e00"
        ):
            return phrase
    return ""
