"""`tianyuan convert`, read back by sgfmill."""

from sgfmill import sgf, sgf_grammar

from programs import tianyuan, verdicts

GIB = "\\HS\n\\[GAMEBLACKNAME=김철수 (3단)\\]\n\\[GAMEGONGJE=65\\]\n"
GIB += "\\[GAMEPLACE=타이젬 바둑 대국실입니다\\]\n\\HE\n\\GS\nSTO 0 2 1 16 3\n\\GE\n"
ANNOTATED = "(;CA[Shift_JIS]SZ[9](;B[ee]C[可能 [3d]: yes])(;B[cc]TR[cc]))"


def test_a_folder_of_mixed_formats_and_encodings(tmp_path):
    (folder := tmp_path / "in" / "club").mkdir(parents=True)
    (folder / "a.gib").write_bytes(GIB.encode("euc-kr"))
    (folder / "a.sgf").write_bytes(ANNOTATED.encode("shift_jis"))
    out = tmp_path / "out"
    listed = tianyuan("convert", tmp_path / "in", "--out", out).stdout.split()
    assert listed == [str(out / "club/a.sgf"), str(out / "club/a-2.sgf")]

    tygem = sgf.Sgf_game.from_bytes((out / "club/a.sgf").read_bytes())
    assert (tygem.get_player_name("b"), tygem.get_komi()) == ("김철수", 6.5)
    assert tygem.root[0].get_move() == ("b", (15, 16))
    first, second = sgf.Sgf_game.from_bytes((out / "club/a-2.sgf").read_bytes()).root
    assert (first.get("C"), second.get("TR")) == ("可能 [3d]: yes", {(6, 2)})
    assert [game["moves"] for game in verdicts("check", tmp_path / "in")] == [1, 1]


def test_a_broken_game_is_named_and_the_others_are_written(tmp_path):
    games = "(;SZ[5])\n(;SZ[7];B[aa]\n(;SZ[9])"
    done = tianyuan("convert", "-", "--out", tmp_path, stdin=games, status=2)
    assert "game 2: line 2" in done.stderr
    written = sgf_grammar.parse_sgf_collection((tmp_path / "stdin.sgf").read_bytes())
    assert [game.sequence[0]["SZ"] for game in written] == [[b"5"], [b"9"]]


def test_no_file_is_replaced_but_the_same_call_can_be_made_again(tmp_path):
    (original := tmp_path / "a.sgf").write_text("(;SZ[9])")
    refused = tianyuan("convert", original, "--out", tmp_path, status=2)
    assert "another file has that name" in refused.stderr
    assert original.read_text() == "(;SZ[9])"
    for _ in range(2):
        tianyuan("convert", original, "--out", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.sgf"]
