def test_inspect_says_what_was_skipped_and_what_is_wrong(julei, saved):
    path = saved("Rain\ntown,x,kind\na,1,p\nb,oops,p\nc,3,q\nTotal,4,\n")
    status, out, _ = julei("inspect", path)
    assert status == 0
    for said in ("Rows: 3. Columns: 2.", "line 1; --header", "line 6: Total", "'oops' in row 'b'"):
        assert said in out
    assert "Columns: 3." in julei("inspect", path, "--id", "none")[1]


def test_inspect_a_matrix(julei, saved):
    assert "Rows: 3." in julei("inspect", saved("5\n7 9\n"), "--input", "distances")[1]
