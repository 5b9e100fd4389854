"""The format of a collection's database.

Each script takes a collection from one format version to the next. A released script never
changes; a new version is a new script at the end. The types are SQLite's, which
``postgres.py`` respells. Where a column's name differs from the code's word, its comment has that.
"""

from crawlsift.errors import CollectionError

_VERSION_1 = """
CREATE TABLE seeds (
    id            INTEGER PRIMARY KEY,
    key           TEXT NOT NULL UNIQUE,
    url           TEXT NOT NULL,
    rules         TEXT NOT NULL,              -- ScopeRules as JSON
    pages         INTEGER NOT NULL DEFAULT 0, -- counted against the page limits
    invalid_links INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE hosts (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    ready_at   REAL,                       -- when to lease it; NULL while leased or without work
    rest_until REAL NOT NULL DEFAULT 0,    -- new work does not make it ready before this
    leased_by  INTEGER,                    -- a run
    trouble    TEXT,                       -- see spellings.HostStatus; until the next run at most
    pace       TEXT NOT NULL DEFAULT '{}', -- see spellings.THROTTLE
    has_false_validators BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX ready_hosts ON hosts (ready_at) WHERE ready_at IS NOT NULL;
CREATE INDEX leased_hosts ON hosts (leased_by) WHERE leased_by IS NOT NULL;

CREATE TABLE urls (
    id          INTEGER PRIMARY KEY,
    key         TEXT NOT NULL UNIQUE,
    url         TEXT,             -- NULL if it is spelled like its key
    state       INTEGER NOT NULL, -- see spellings.UrlState
    taken_by    INTEGER,          -- a run
    refusal     TEXT,             -- why it is filtered
    rule        TEXT,             -- under which it is suspended
    vouched     BOOLEAN NOT NULL, -- trusted: a sitemap or a page with new content names it
    role        INTEGER NOT NULL, -- see spellings.ROLES
    host_id     INTEGER,
    seed_id     INTEGER NOT NULL,
    referrer_id INTEGER,
    rank        INTEGER NOT NULL, -- see request.Priority
    depth       INTEGER NOT NULL,
    hops        INTEGER NOT NULL,
    detour      INTEGER NOT NULL DEFAULT 0, -- tunnelling depth
    attempts    INTEGER NOT NULL DEFAULT 0,
    due_at      REAL NOT NULL DEFAULT 0,
    lastmod     REAL,
    changefreq  TEXT,
    priority    REAL              -- by its sitemap, as are the two above
);
CREATE INDEX queued_urls ON urls (host_id, rank, id) WHERE state = 1;
CREATE INDEX shelved_urls ON urls (rule) WHERE state = 6;
CREATE INDEX taken_urls ON urls (taken_by) WHERE state = 2;
CREATE INDEX deferred_urls ON urls (state) WHERE state = 3;
CREATE INDEX urls_to_count ON urls (seed_id, state, refusal, role);
CREATE INDEX sitemaps ON urls (role) WHERE role = 2;

-- See history.py.
CREATE TABLE histories (
    url_id           INTEGER PRIMARY KEY,
    standing         TEXT NOT NULL,
    finding          TEXT NOT NULL,
    visited_at       REAL NOT NULL,
    compared_at      REAL,
    modified_at      REAL, -- by Last-Modified
    lastmod_at_visit REAL, -- what its sitemap said then
    digest           TEXT,
    changes          REAL NOT NULL,
    changed_time     REAL NOT NULL,
    unchanged_time   REAL NOT NULL,
    etag             TEXT,
    last_modified    TEXT,
    checksum         TEXT,
    visits_on_trust  INTEGER NOT NULL,
    needs_body       BOOLEAN NOT NULL
);

CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE robots (
    origin     TEXT PRIMARY KEY,
    fetched_at REAL NOT NULL,
    content    BLOB NOT NULL
);

-- The collection's own WARCs. What lies beyond `settled` is archived, but not yet in the database.
CREATE TABLE archives (
    name    TEXT PRIMARY KEY,
    settled INTEGER NOT NULL
);

-- `record` is the page record without its text; the other columns are there to select by.
CREATE TABLE records (
    seq            INTEGER PRIMARY KEY,
    id             TEXT NOT NULL UNIQUE,
    record         TEXT NOT NULL,
    text_id        INTEGER,

    -- Of the capture.
    key            TEXT NOT NULL,
    fetched_us     INTEGER NOT NULL,
    origin         TEXT,             -- of the key, if that is an http(s) URL
    site           TEXT NOT NULL,    -- the seed, or else the origin
    address        TEXT,
    warc_id        TEXT NOT NULL,
    digest         TEXT,
    has_payload    BOOLEAN NOT NULL,
    refers_to      TEXT,             -- the key of a revisit's original, the id of a rendered page

    -- Of the verdict.
    role           TEXT NOT NULL,
    outcome        TEXT NOT NULL,
    reason         TEXT,
    status         INTEGER,
    ok             BOOLEAN NOT NULL,
    noindex        BOOLEAN NOT NULL,
    kinds          TEXT NOT NULL,    -- of the major problems, separated by spaces
    certainty      INTEGER,          -- see corrections.certainty
    correction     TEXT,             -- see rows.Overlay; `ok` and `kinds` follow it

    -- Of how it was reached.
    favor          TEXT,
    informed       INTEGER NOT NULL, -- how many exits, loads and renderings the analysis knew of
    rendering_need INTEGER NOT NULL,

    -- To compare it with others.
    length         INTEGER NOT NULL, -- of all its text
    is_followed    BOOLEAN NOT NULL DEFAULT FALSE, -- by a later record of its key, in any role
    likeness       INTEGER,          -- see soft_errors.likeness
    fingerprint    INTEGER,
    bands          TEXT NOT NULL,
    pictures       INTEGER NOT NULL DEFAULT 0, -- see Analysis.pictures
    cluster        TEXT,             -- the id of the earliest of its duplicates, or its own
    duplicate_of   TEXT
);
CREATE INDEX records_by_key ON records (key, fetched_us);
CREATE INDEX probes ON records (key) WHERE role = 'probe';
CREATE INDEX renderings ON records (origin) WHERE role = 'rendering';
CREATE INDEX redirects ON records (origin) WHERE outcome = 'redirect';
CREATE INDEX faults ON records (seq) WHERE kinds != '' OR outcome = 'failed';
CREATE INDEX payloads ON records (digest) WHERE has_payload;
CREATE INDEX clustered_payloads ON records (digest) WHERE cluster IS NOT NULL;
CREATE INDEX clustered_texts ON records (text_id, pictures) WHERE cluster IS NOT NULL;
CREATE INDEX clusters ON records (cluster, duplicate_of, fetched_us) WHERE cluster IS NOT NULL;
CREATE INDEX unclustered ON records (fetched_us) WHERE ok AND role = 'page' AND cluster IS NULL;
CREATE INDEX lookalikes ON records (likeness, key) WHERE likeness IS NOT NULL;
CREATE INDEX site_lookalikes ON records (origin, likeness) WHERE likeness IS NOT NULL;
CREATE INDEX doubtful ON records (certainty, seq) WHERE certainty IS NOT NULL;
CREATE INDEX corrected ON records (key) WHERE correction IS NOT NULL;
CREATE INDEX orphans ON records (seq) WHERE reason = 'original_missing';

CREATE TABLE texts (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    data   BLOB NOT NULL -- UTF-8 in a zstd frame
);

-- The MinHash bands of the clusters' heads.
CREATE TABLE bands (band INTEGER, seq INTEGER, PRIMARY KEY (band, seq)) WITHOUT ROWID;

CREATE TABLE rules (
    name       TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    definition TEXT NOT NULL, -- JSON
    examples   TEXT NOT NULL, -- JSON
    holds      BOOLEAN NOT NULL DEFAULT TRUE
);

-- Copies that a crawl has confirmed and skips. Both are URLs of folders, spelled as duplicate keys.
CREATE TABLE mirrors (
    copy         TEXT PRIMARY KEY,
    kept         TEXT NOT NULL,
    reason       TEXT NOT NULL, -- why that one is kept
    confirmed_at REAL NOT NULL
);

CREATE TABLE sites (
    origin   TEXT PRIMARY KEY,
    stale    BOOLEAN NOT NULL DEFAULT TRUE, -- it has records that came after its last review
    template TEXT NOT NULL DEFAULT ''    -- hashes of its repeated blocks
);
CREATE INDEX stale_sites ON sites (origin) WHERE stale;

-- Links in a record's main text; URLs that redirect to another site; what pages loaded.
CREATE TABLE kept_links (
    origin TEXT, record TEXT, key TEXT, PRIMARY KEY (origin, record, key)
) WITHOUT ROWID;
CREATE TABLE exits (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE loads (page TEXT, url TEXT, PRIMARY KEY (page, url)) WITHOUT ROWID;

-- What the latest good page of a URL links to and loads: URLs, one a line, in a zstd frame.
CREATE TABLE links (key TEXT PRIMARY KEY, fetched_us INTEGER NOT NULL, data BLOB NOT NULL);

-- The files that audits read, and how far.
CREATE TABLE sources (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    path        BLOB NOT NULL,
    fingerprint TEXT NOT NULL,
    position    INTEGER NOT NULL DEFAULT 0,
    has_records BOOLEAN NOT NULL DEFAULT FALSE,
    finished    BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE damage (
    source   TEXT NOT NULL,
    position INTEGER NOT NULL,
    message  TEXT NOT NULL,
    PRIMARY KEY (source, position, message)
);
"""

_VERSION_2 = """
-- See discovery.Discovery. Version 1 knew only the referrer, and the depth of pages and files.
ALTER TABLE urls ADD COLUMN via_id INTEGER;
ALTER TABLE urls ADD COLUMN links_from_seed INTEGER;
ALTER TABLE urls ADD COLUMN hop_path TEXT;

ALTER TABLE records ADD COLUMN hop_path TEXT;
ALTER TABLE records ADD COLUMN body_size INTEGER;
ALTER TABLE records ADD COLUMN duration REAL;

-- What a page or a file needs, and whether that was held against the archive. See needs.py.
CREATE TABLE needs (
    seq   INTEGER PRIMARY KEY, -- of its record
    state INTEGER NOT NULL,
    data  BLOB NOT NULL        -- JSON in a zstd frame
);
CREATE INDEX open_needs ON needs (state, seq) WHERE state IN (0, 3);

-- What pages lack. Each has a row for its own URL, and further ones for what could stand in for it.
CREATE TABLE gaps (
    seq      INTEGER,
    position INTEGER,
    key      TEXT NOT NULL,
    url      TEXT NOT NULL,
    kind     TEXT,             -- NULL in those further rows
    reason   TEXT NOT NULL,
    is_major BOOLEAN NOT NULL,
    PRIMARY KEY (seq, position)
) WITHOUT ROWID;
CREATE INDEX gaps_by_key ON gaps (key);

-- What sites have set, but for those to which the user has a login.
CREATE TABLE cookies (
    digest         BLOB PRIMARY KEY, -- of the next four
    domain         TEXT NOT NULL,
    has_subdomains BOOLEAN NOT NULL,
    path           TEXT NOT NULL,
    name           TEXT NOT NULL,
    value          TEXT NOT NULL,
    is_secure      BOOLEAN NOT NULL,
    expires_at     REAL
);

CREATE INDEX setbacks ON records (seq)
    WHERE NOT ok AND (outcome = 'failed' OR status IN (403, 408, 429) OR status >= 500
        OR (status = 200 AND kinds NOT IN ('', 'error')));
CREATE INDEX revisited ON histories (url_id) WHERE changed_time + unchanged_time > 0;

-- All that follows is derived from the tables above, and can be made again. See census.py.
CREATE TABLE changes (
    seq      INTEGER,
    cluster  TEXT, -- the one that it was in before
    is_taken BOOLEAN DEFAULT FALSE
);
CREATE TRIGGER new_record AFTER INSERT ON records FOR EACH ROW BEGIN
    INSERT INTO changes (seq) VALUES (NEW.seq);
END;
CREATE TRIGGER changed_record AFTER UPDATE ON records FOR EACH ROW BEGIN
    INSERT INTO changes (seq, cluster) VALUES (OLD.seq, OLD.cluster);
END;
CREATE TRIGGER new_links AFTER INSERT ON links FOR EACH ROW BEGIN
    INSERT INTO changes (seq) SELECT seq FROM records WHERE key = NEW.key;
END;
CREATE TRIGGER changed_links AFTER UPDATE ON links FOR EACH ROW BEGIN
    INSERT INTO changes (seq) SELECT seq FROM records WHERE key = NEW.key;
END;
CREATE TRIGGER reopened_url AFTER UPDATE OF state, refusal, role ON urls
FOR EACH ROW WHEN (OLD.state >= 3) BEGIN
    INSERT INTO changes (seq) SELECT seq FROM records WHERE key = OLD.key;
END;
CREATE TRIGGER new_mirror AFTER INSERT ON mirrors FOR EACH ROW BEGIN
    INSERT INTO changes (seq)
    SELECT seq FROM records WHERE key >= NEW.copy AND key < rtrim(NEW.copy, '/') || '0';
END;
CREATE TRIGGER dropped_mirror AFTER DELETE ON mirrors FOR EACH ROW BEGIN
    INSERT INTO changes (seq)
    SELECT seq FROM records WHERE key >= OLD.copy AND key < rtrim(OLD.copy, '/') || '0';
END;

-- A row for each record, and the number of those that are alike. See census.Group.
CREATE TABLE census (
    seq        INTEGER PRIMARY KEY,
    turn       INTEGER NOT NULL, -- the update that last counted it
    fetched_us INTEGER NOT NULL,
    site TEXT, origin TEXT, role TEXT, outcome TEXT, reason TEXT, ok BOOLEAN, kinds TEXT,
    is_page BOOLEAN, is_current BOOLEAN, rejection TEXT, is_fate BOOLEAN, is_visit BOOLEAN,
    url_state INTEGER, copy_of TEXT
);
CREATE INDEX census_by_turn ON census (turn);
CREATE INDEX census_by_origin ON census (origin, turn);
CREATE INDEX census_by_time ON census (ok, fetched_us, kinds, is_page) WHERE is_page;
CREATE INDEX visits ON census (site, fetched_us) WHERE is_visit;
CREATE INDEX unsettled ON census (seq) WHERE url_state = 0;
CREATE TABLE totals (
    site TEXT, origin TEXT, role TEXT, outcome TEXT, reason TEXT, ok BOOLEAN, kinds TEXT,
    is_page BOOLEAN, is_current BOOLEAN, rejection TEXT, is_fate BOOLEAN, is_visit BOOLEAN,
    url_state INTEGER, copy_of TEXT,
    size INTEGER NOT NULL,
    PRIMARY KEY (
        site, origin, role, outcome, reason, ok, kinds, is_page, is_current, rejection, is_fate,
        is_visit, url_state, copy_of
    )
) WITHOUT ROWID;
CREATE INDEX empty_totals ON totals (size) WHERE size = 0;

-- See memos.py. Both values are JSON.
CREATE TABLE memos (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, value TEXT NOT NULL);

-- The report's long lists. See features/report/listing.py and link_index.py.
CREATE TABLE listed_faults (
    seq           INTEGER PRIMARY KEY,
    key           TEXT NOT NULL,
    url           TEXT,
    site          TEXT NOT NULL,
    cause         TEXT,    -- why a link to it is broken
    look          INTEGER, -- see lookalikes.problem_group
    kind          TEXT NOT NULL,
    has_rendering BOOLEAN NOT NULL,
    line          BLOB NOT NULL -- of problems.csv
);
CREATE TABLE listed_redirects (
    seq INTEGER PRIMARY KEY, key TEXT NOT NULL, url TEXT NOT NULL, target TEXT NOT NULL
);
CREATE INDEX redirects_by_target ON listed_redirects (target);
CREATE TABLE broken_links (
    target INTEGER, -- see link_index.number_of
    page   TEXT,
    PRIMARY KEY (target, page)
) WITHOUT ROWID;
CREATE INDEX broken_links_by_page ON broken_links (page);
CREATE TABLE link_index (block INTEGER PRIMARY KEY, entries BLOB NOT NULL);
"""

REPORT_TABLES = ("listed_faults", "listed_redirects", "broken_links", "link_index")
DERIVED_TABLES = ("changes", "census", "totals", "memos", *REPORT_TABLES)

_MIGRATIONS = (_VERSION_1, _VERSION_2)
FORMAT_VERSION = len(_MIGRATIONS)


def migrations_after(version: int, name: str) -> list[tuple[int, str]]:
    """Return the scripts that a database lacks, each with the version that it leads to."""
    if version > FORMAT_VERSION:
        raise CollectionError(
            f"{name} has format version {version}, and this crawlsift knows only up to"
            f" {FORMAT_VERSION}; upgrade crawlsift"
        )
    return list(enumerate(_MIGRATIONS, start=1))[version:]
