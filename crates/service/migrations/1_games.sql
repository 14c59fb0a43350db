-- One row, which every transaction locks.
CREATE TABLE service (
    -- Milliseconds for which any replica has been up, and the time of day when that was written.
    clock BIGINT NOT NULL,
    wall BIGINT NOT NULL,
    -- The last serial given to a game or an event.
    serial BIGINT NOT NULL,
    open_games BIGINT NOT NULL
);
INSERT INTO service VALUES (0, 0, 0, 0);

CREATE TABLE games (
    id BIGINT PRIMARY KEY,
    serial BIGINT NOT NULL UNIQUE,
    -- A tianyuan.v1.GameSettings.
    settings BYTEA NOT NULL,
    -- SHA-256 of the first seat's token, the second's and the referee's.
    tokens BYTEA NOT NULL,
    -- The service's clock and the time of day, in milliseconds, when it was created.
    origin BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    -- The rest follows from its events, and is here to be searched.
    first_name TEXT NOT NULL,
    second_name TEXT NOT NULL,
    result TEXT NOT NULL,
    -- On the service's clock, and no later than its deadline. Null once it is over.
    wake BIGINT,
    ended_at BIGINT
);
CREATE INDEX games_by_wake ON games (wake);
CREATE INDEX games_by_end ON games (ended_at);
CREATE INDEX games_by_first_name ON games (first_name, serial);
CREATE INDEX games_by_second_name ON games (second_name, serial);

-- Replicas follow one another by the serial. Under game 0, the number is the id of a deleted game.
CREATE TABLE events (
    serial BIGINT PRIMARY KEY,
    game BIGINT NOT NULL,
    number BIGINT NOT NULL,
    -- A tianyuan.v1.GameEvent.
    event BYTEA NOT NULL,
    UNIQUE (game, number)
);
