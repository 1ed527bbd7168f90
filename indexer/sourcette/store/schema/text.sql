-- Trigram postings and signatures. search/regex/trigrams/segment.py explains the format.

CREATE TABLE _segments (
    id INTEGER PRIMARY KEY,  -- its pages have the ids that follow
    documents INTEGER NOT NULL,
    length INTEGER NOT NULL,
    classes BLOB NOT NULL,
    digest BLOB NOT NULL
);

CREATE TABLE _pages (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
