"""Small games whose answers can be worked out by eye."""

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"

# On 5x5. Black's last move takes C3, which White may not retake at once.
KO = ["B3", "D4", "C4", "D2", "C2", "E3", "A1", "C3", "D3"]
# On 5x5. Black's last move fills the last liberty of A1.
SUICIDE = ["A1", "A3", "E5", "B2", "E4", "B1", "A2"]
# On 2x2. Each side captures three, and the last move brings back the position after the first.
CYCLE = ["A1", "B2", "B1", "A2", "A1", "B1", "A1"]

# Both sides are pass-alive and A3 is dead: 15 to 10 by area, and 4 + 1 prisoner to 3 by territory.
FINISHED_ROWS = [
    ".BBW.",
    "BBBWW",
    "W.BW.",
    "BBBWW",
    ".BBW.",
]


def sgf(size, moves, root=""):
    """A record of moves in GTP's notation on a square board, Black first."""

    def letters(move):
        if move == "pass":
            return ""
        return chr(ord("a") + COLUMNS.index(move[0])) + chr(ord("a") + size - int(move[1:]))

    nodes = "".join(f";{'BW'[index % 2]}[{letters(move)}]" for index, move in enumerate(moves))
    return f"(;GM[1]FF[4]SZ[{size}]{root}{nodes})"


def finished(root=""):
    """`FINISHED_ROWS` as a record."""
    return f"(;SZ[5]{root}AB[ba][ab:bb][ad:bd][be][ca:ce]AW[da:de][eb][ed][ac])"


def points(width, height):
    """Every point in reading order, so that a point's index is its packed move."""
    return [f"{COLUMNS[column]}{row}" for row in range(height, 0, -1) for column in range(width)]


# White must connect at G1 once the dame at E1 is filled. The file names no rules.
BEFORE_DAME = "(;SZ[9:4]KM[6.5]RE[B+9]AB[ba][da][ab:db][dc:fc][bd][dd]"
BEFORE_DAME += "AW[ea:fa][ha][eb:ib][gc][ic][fd][hd:id])"
