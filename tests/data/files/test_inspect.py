def test_inspect_says_what_was_skipped_and_what_is_wrong(julei, saved):
    path = saved("Rain\ntown,x,kind\na,1,p\nb,oops,p\nc,3,q\nTotal,4,\n")
    status, out, _ = julei("inspect", path)
    assert status == 0
    for said in ("Rows: 3. Columns: 2.", "line 1; --header", "line 6: Total", "'oops' in row 'b'"):
        assert said in out
    assert "Columns: 3." in julei("inspect", path, "--id", "none")[1]


def test_inspect_a_matrix(julei, saved):
    assert "Rows: 3." in julei("inspect", saved("5\n7 9\n"), "--input", "distances")[1]


def test_inspect_lists_every_column_and_says_that_the_rows_show_fewer(julei, saved):
    lines = [[f"v{j}" for j in range(70)], *[[str(i * j % 7) for j in range(70)] for i in (3, 5)]]
    out = julei("inspect", saved("\n".join(map(",".join, lines))))[1]
    assert "v69" in out
    assert "The rows below show the first 8 columns." in out
