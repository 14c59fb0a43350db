-- A replica of format 1 that is still connected would misread new events. This stops it.
-- It comes first, since every transaction locks this table first.
ALTER TABLE service RENAME COLUMN serial TO last_serial;

-- The CreateGame that made a game, if it had a request id. Both are SHA-256.
CREATE TABLE creations (
    request_id BYTEA PRIMARY KEY,
    request BYTEA NOT NULL,
    game BIGINT NOT NULL UNIQUE
);

-- Games that could not be read, and are set aside. Their rows are never written again.
CREATE TABLE damaged (
    game BIGINT PRIMARY KEY,
    -- 1 once it has been deleted, if the rows themselves could not be.
    is_deleted BIGINT NOT NULL
);

-- With the id in them, finding the games that are due reads no row, which may be damaged.
DROP INDEX games_by_wake;
DROP INDEX games_by_end;
CREATE INDEX games_by_wake ON games (wake, id);
CREATE INDEX games_by_end ON games (ended_at, id);
