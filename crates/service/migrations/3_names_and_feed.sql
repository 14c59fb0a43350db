-- A replica of format 2 that is still connected would misread new events. This stops it.
ALTER TABLE service RENAME COLUMN wall TO written_at;

-- The time of day in milliseconds, and the seats whose turn it then was: 1, 2, or 3 for both. A list
-- takes them from an open game's last event, so that a move need not write the game's row.
ALTER TABLE events ADD COLUMN happened_at BIGINT;
ALTER TABLE events ADD COLUMN awaited BIGINT;

-- A tianyuan.v1.GameDetails, and those of its parts that are searched.
ALTER TABLE games ADD COLUMN details BYTEA;
ALTER TABLE games ADD COLUMN external_id TEXT;
ALTER TABLE games ADD COLUMN first_id TEXT;
ALTER TABLE games ADD COLUMN second_id TEXT;
-- A tianyuan.v1.Seat and a tianyuan.v1.Ending.
ALTER TABLE games ADD COLUMN black BIGINT;
ALTER TABLE games ADD COLUMN ending BIGINT;
-- As of when the row was written. A replica fills in the rows whose changed_at is null.
ALTER TABLE games ADD COLUMN awaited BIGINT;
ALTER TABLE games ADD COLUMN changed_at BIGINT;
CREATE UNIQUE INDEX games_by_external_id ON games (external_id);
CREATE INDEX games_by_first_id ON games (first_id, serial);
CREATE INDEX games_by_second_id ON games (second_id, serial);
CREATE INDEX games_by_change ON games ((coalesce(changed_at, ended_at)), id);
CREATE INDEX games_to_fill_in ON games (id) WHERE changed_at IS NULL;

CREATE TABLE labels (
    game BIGINT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (game, name)
);
CREATE INDEX labels_by_value ON labels (name, value, game);
