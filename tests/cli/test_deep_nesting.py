"""Input that is nested more deeply than Python can follow."""


def test_it_gives_a_message_and_no_traceback(dsh, tmp_path):
    prices = tmp_path / "prices.toml"
    prices.write_text("price = " + "[" * 5000 + "]" * 5000)
    assert "nested too deeply" in dsh.error("usage", "--prices", prices)
