from html.parser import HTMLParser

from ..builder import Log, png
from ..cli.test_output import HOSTILE


class Page(HTMLParser):
    def __init__(self, dsh, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        dsh.run("report", path, "--keep", 0, "--grace", 0)
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_shows_text_as_text(dsh, home, tmp_path):
    home.add(Log("s", f"/{HOSTILE}", model=HOSTILE).turn().tool("", HOSTILE).title(HOSTILE), days_old=90)
    home.image(b"<svg onload='x()'>")
    page = Page(dsh, tmp_path / "report.html")
    assert "script" not in page.tags and page.text.count("<script>x</script>") >= 3
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert "prefers-color-scheme: dark" in page.text


def test_at_most_200_thumbnails_with_complete_totals(dsh, home, tmp_path):
    pictures = [png((number, 0, 0)) for number in range(203)]
    for picture in pictures:
        home.image(picture)
    page = Page(dsh, tmp_path / "report.html")
    assert page.tags.count("img") == 200
    total_kib = sum(map(len, pictures)) / 1024
    assert f"Orphaned attachments {total_kib:.1f} KiB203 objects" in " ".join(page.text.split())


def test_orphans_that_cannot_be_told_are_not_shown_as_none(dsh, home, tmp_path):
    home.add(Log("future", version=99))
    home.image(png(0))
    page = Page(dsh, tmp_path / "report.html")
    assert "cannot tell" in page.text and "img" not in page.tags
