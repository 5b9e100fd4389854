"""Seeded text in five languages, varied enough that no two pages resemble each other by chance."""

import random

# Per language: sentence patterns, nouns, verbs, adjectives, and the words of a site's furniture.
_LANGUAGES = {
    "en": (
        "The {a} {n} of {N} {v} the {m} near {M}.|In {y}, {N} wrote that every {n} {v} one {m}.|"
        "Beyond {N}, the {n} still {v} the {a} {m}, as it did in {y}.|"
        "Nobody in {M} knows why this {a} {n} {v} the {m}.",
        "river village harbour garden market bridge forest tower meadow quarry orchard chapel mill"
        " railway lighthouse valley school library canal farm castle workshop island road",
        "faces follows reaches shelters shapes crosses adjoins overlooks supplies guards hides",
        "quiet narrow ancient bright crowded distant modest famous hidden wooden steep restored",
        "Home|Next|Previous|Page|All rights reserved",
    ),
    "de": (
        "Die {a} {n} von {N} {v} die {m} bei {M}.|Im Jahr {y} schrieb {N}, jede {n} {v} eine {m}.|"
        "Hinter {N} {v} die {n} noch immer die {a} {m}, wie schon {y}.|"
        "Niemand in {M} weiß, warum diese {a} {n} die {m} {v}.",
        "Brücke Mühle Kirche Straße Wiese Burg Schule Insel Werkstatt Quelle Bucht Mauer Scheune"
        " Bahn Gasse Kapelle Halle Schleuse Siedlung Fabrik Weide Allee",
        "schützt erreicht prägt kreuzt versorgt verdeckt überragt berührt ersetzt umgibt",
        "stille schmale alte helle ferne berühmte kleine steile neue verlassene breite",
        "Startseite|Weiter|Zurück|Seite|Alle Rechte vorbehalten",
    ),
    "fr": (
        "La {n} {a} de {N} {v} la {m} près de {M}.|En {y}, {N} écrit que chaque {n} {v} une {m}.|"
        "Après {N}, la {n} {v} toujours la {m} {a}, comme en {y}.|"
        "Personne à {M} ne sait pourquoi cette {n} {a} {v} la {m}.",
        "rivière ferme route forêt tour prairie carrière chapelle vallée gare colline plage place"
        " fontaine maison grange digue vigne source muraille forge ruelle",
        "protège rejoint traverse domine borde cache longe remplace entoure dessert",
        "calme étroite ancienne claire lointaine célèbre modeste déserte restaurée immense",
        "Accueil|Suivant|Précédent|Page|Tous droits réservés",
    ),
    "es": (
        "La {n} {a} de {N} {v} la {m} cerca de {M}.|En {y}, {N} escribió que cada {n} {v} una {m}.|"
        "Más allá de {N}, la {n} todavía {v} la {m} {a}, como en {y}.|"
        "Nadie en {M} sabe por qué esta {n} {a} {v} la {m}.",
        "aldea granja calle torre pradera cantera ermita colina playa plaza fuente casa presa viña"
        " muralla escuela isla huerta estación bodega laguna senda",
        "protege alcanza cruza domina bordea oculta sustituye rodea abastece vigila",
        "tranquila estrecha antigua clara lejana famosa modesta desierta restaurada enorme",
        "Inicio|Siguiente|Anterior|Página|Todos los derechos reservados",
    ),
    "ru": (
        "{N} помнит, как {a} {n} {v} {m} возле {M}.|В {y} году {N} писал, что {n} {v} {m}.|"
        "За селом {N} {a} {n} до сих пор {v} {m}, как и в {y} году.|"
        "Никто в городе {M} не знает, почему этот {a} {n} {v} {m}.",
        "мост сад рынок лес луг карьер маяк канал замок остров завод вокзал холм берег пруд дом"
        " парк склад причал овраг собор посёлок",
        "защищает пересекает скрывает окружает заменяет украшает огибает снабжает затеняет",
        "тихий узкий старый светлый далёкий известный скромный пустой новый огромный",
        "Главная|Далее|Назад|Страница|Все права защищены",
    ),
}
LANGUAGES = tuple(_LANGUAGES)
_LATIN = ("bdfghklmnprstvz", "aeiou")
_CYRILLIC = ("бвгдзклмнпрст", "аеиоу")


class Writer:
    def __init__(self, chance: random.Random, language: str) -> None:
        self._chance = chance
        self.language = language
        patterns, nouns, verbs, adjectives, furniture = _LANGUAGES[language]
        self._patterns = patterns.split("|")
        self._nouns, self._verbs, self._adjectives = map(str.split, (nouns, verbs, adjectives))
        self.home, self.next, self.previous, self.page, self.rights = furniture.split("|")

    def name(self) -> str:
        return self._word(_CYRILLIC if self.language == "ru" else _LATIN).title()

    def slug(self) -> str:
        return f"{self._word(_LATIN)}-{self._word(_LATIN)}"

    def title(self) -> str:
        return f"{self.name()}: {self._chance.choice(self._nouns)} {self.name()}"

    def sentence(self) -> str:
        pick = self._chance.choice
        noun, other = self._chance.sample(self._nouns, 2)
        words = {"n": noun, "m": other, "v": pick(self._verbs), "a": pick(self._adjectives)}
        year = self._chance.randint(1700, 1990)
        return pick(self._patterns).format(N=self.name(), M=self.name(), y=year, **words)

    def paragraph(self) -> str:
        return " ".join(self.sentence() for _ in range(self._chance.randint(3, 5)))

    def paragraphs(self, count: int = 3) -> str:
        return "".join(f"<p>{self.paragraph()}</p>" for _ in range(count))

    def _word(self, letters: tuple[str, str]) -> str:
        syllables = self._chance.randint(3, 4)
        return "".join(self._chance.choice(group) for group in letters * syllables)
