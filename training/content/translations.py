"""Class names in other languages than English, of which the public sets have too few."""

import numpy as np

from crawlsift.analysis.content.model import BlockModel
from crawlsift.analysis.content.words import Place, Vocabulary, words_of

_TRANSLATIONS = {
    "comment": """kommentar komentarz comentario komment koment coment reactie reacties yorum
        pinglun opinie opinia cmt comm talkback disqus""",
    "footer": "stopka fuss fusszeile pied pie rodape voet podval paticka foot",
    "advert": "reklama werbung anzeige publicite publicidad pub guanggao reklam annons",
    "related": "powiazane podobne zobacz polecamy verwandt aehnlich relacionadas xiangguan tuijian",
    "article": "artykul artikel articulo artigo articolo clanek wenzhang",
    "content": "tresc inhalt contenu contenido conteudo inhoud obsah icerik zhengwen neirong",
    "text": "tekst texte texto testo",
    "header": "naglowek kopf entete cabecera cabecalho hlavicka",
    "share": "teilen partage compartir udostepnij fenxiang",
    "caption": "podpis legende bildunterschrift didascalia",
}


def with_translated_names(model: BlockModel) -> BlockModel:
    """Let class names that the model has never seen mean what their English twins do."""
    keys, embedding = [model.vocabulary.keys], [model.weights["embedding"]]
    for english, others in _TRANSLATIONS.items():
        for number in model.vocabulary.look_up(Place.NAME.mark(words_of(english)))[0]:
            keys.append(Place.NAME.mark(words_of(others)))
            embedding.append(embedding[0][[number] * len(keys[-1])])
    vocabulary = Vocabulary(np.concatenate(keys))
    first_row = {key: row for row, key in reversed(list(enumerate(np.concatenate(keys).tolist())))}
    rows = np.concatenate(embedding)[[first_row[key] for key in vocabulary.keys.tolist()]]
    return BlockModel(model.version, vocabulary, model.weights | {"embedding": rows})
