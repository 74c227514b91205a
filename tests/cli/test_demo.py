import sys
from importlib.util import find_spec
from pathlib import Path

from hedona.cli.commands import demo


def test_on_the_base_install_it_names_the_extras_and_ends_in_a_report(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("hedona.core.errors.find_spec", lambda m: None if m in ("torch", "rasterio") else find_spec(m))
    monkeypatch.setattr(demo, "SALES", 150)
    monkeypatch.setattr(demo, "HOMES", 10)
    monkeypatch.chdir(tmp_path)
    run = cli("demo")
    report = Path(run.out.splitlines()[-1])
    assert (run.code, report) == (0, tmp_path / "demo-output" / "report.html")
    assert "'deep' extra" in run.err
    assert "'geo' extra" in run.err
    assert "Estimated value" in report.read_text("utf-8")
    pages = list(report.parent.rglob("*.html"))
    assert len(pages) == 5
    assert all("Generated data" in page.read_text("utf-8") for page in pages)
    monkeypatch.setattr(demo, "_generate", lambda: sys.exit(7))
    assert cli("demo").code == 7, "A second run may use the folder."


def test_it_leaves_a_folder_that_is_not_its_own(cli, tmp_path):
    (tmp_path / "sales.csv").write_text("mine")
    (tmp_path / demo.MARK).write_text("by another program")
    for target in (tmp_path, tmp_path / "sales.csv"):
        run = cli("demo", "-o", target)
        assert run.code == 2
        assert "left alone" in run.err
    assert (tmp_path / "sales.csv").read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == 2
