-- Ranked search. search/ranked/postings/segment.py and search/symbols/names.py explain the formats.

CREATE TABLE embeddings (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL,  -- little-endian float32
    PRIMARY KEY (project, path)
);

-- The vectors of the most central definitions, by the model that `embeddings` names.
CREATE TABLE _definition_vectors (
    node INTEGER PRIMARY KEY,
    digest INTEGER NOT NULL,  -- of the text that was embedded
    vector BLOB NOT NULL  -- a signed byte for each dimension; only its direction counts
);

-- BM25 postings, in segments.
CREATE TABLE _ranked_segments (
    id INTEGER PRIMARY KEY,  -- its blocks have this id and those that follow
    postings INTEGER NOT NULL,
    bounds BLOB NOT NULL,
    documents BLOB NOT NULL
);

CREATE TABLE _ranked_blocks (id INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The segment that holds each file, and a stamp of the content and definitions it was made from.
CREATE TABLE _ranked_files (file INTEGER PRIMARY KEY, segment INTEGER NOT NULL, stamp TEXT NOT NULL);

-- A copy of the names of definitions that loads quickly, in chunks.
CREATE TABLE _symbol_names (
    last_node INTEGER PRIMARY KEY,
    nodes INTEGER NOT NULL,
    names BLOB NOT NULL  -- Parquet
);
