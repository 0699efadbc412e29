from pathlib import Path

from click.testing import CliRunner

from netid.cli import program


def test_standard_input_gives_the_graph_of_its_file(netid_command, chain):
    expected = netid_command("infer", chain()).stdout
    assert CliRunner().invoke(program, ["infer", "-"], input=chain().read_bytes()).stdout == expected
    assert Path("stdin.graphml").exists()


def test_a_folder_names_the_output_and_its_files_are_not_overwritten(netid_command, chain, tmp_path):
    before = chain().read_bytes()
    assert "pump drives tank" in netid_command("infer", ".").stdout
    assert Path(f"{tmp_path.name}.graphml").exists()
    assert "overwrite the input" in netid_command("infer", ".", "-o", "plant.csv", code=2).stderr
    assert Path("plant.csv").read_bytes() == before


def test_a_heading_gives_delays_in_seconds_also_after_saving(netid_command, chain):
    header, *rows = chain().read_text().splitlines()
    lines = [f"{k / 4},{row.partition(',')[2]}" for k, row in enumerate(rows)]
    Path("rig.csv").write_text("\n".join([header.replace("time", "Time (sec)"), *lines, ""]))
    assert "2 samples, 500 ms" in netid_command("infer", "rig.csv", "-o", "rig.npz").stdout
    netid_command("export", "rig.npz", "-o", "rig.html")
    assert "500 ms" in Path("rig.html").read_text()
