import numpy as np
import pandas as pd
import pytest

from netid import InputError
from netid.plot.attributes import places, read_attributes


def read(tmp_path, text, channels=("a", "b")):
    (tmp_path / "nodes.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_attributes(tmp_path / "nodes.csv", channels)


def test_names_are_matched_as_text(tmp_path):
    table = read(
        tmp_path, "\ufeffname,floor,kind\nNA,1,null\n007,2,\n7 ,3,x\nother,4,y\n", [7, "007", "NA", "absent"]
    )
    assert table["floor"].tolist() == [3, 2, 1, pd.NA]
    assert table["kind"].tolist() == ["x", pd.NA, "null", pd.NA]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), ("\t", ","), ("|", "."), (" ", ".")])
def test_any_dialect_and_encoding(tmp_path, encoding, sep, decimal):
    frame = pd.DataFrame({"x": [1.5, 2], "room": ["Hall, süd", "Lab"], "lit": [True, False]}, ["Küche", "b"])
    text = frame.to_csv(sep=sep, decimal=decimal, index_label="name")
    table = read(tmp_path, text.encode(encoding), ["Küche", "b"])
    assert table.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize(
    ("name", "save"), [("n.xlsx", "to_excel"), ("n.parquet", "to_parquet"), ("n.csv.gz", "to_csv")]
)
def test_other_formats(tmp_path, name, save):
    getattr(pd.DataFrame({"x": [1.5, 2]}, ["b", "a"]), save)(tmp_path / name)
    assert read_attributes(tmp_path / name, ["a", "b"]).to_dict("list") == {"x": [2, 1.5]}


def test_a_frame_may_hold_names_in_its_index_or_first_column():
    frame = pd.DataFrame({"name": ["b", "a"], "floor": [2, 1]})
    for table in (frame, frame.set_index("name"), frame.set_axis([5, 9])):
        assert read_attributes(table, ["a", "b"]).to_dict("list") == {"floor": [1, 2]}


def test_degrees_become_true_proportions_across_the_date_line(tmp_path):
    table = read(tmp_path, "name,Latitude,Longitude\na,59.5,179\nb,60.5,-179\n")
    np.testing.assert_allclose(np.diff(places(table), axis=0), [[1, 1]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "cannot be read"),
        (b"name,x\n\0\1,1\n", "line 2.*binary"),
        ("a,1,2\nb,3,4\n", "add a first line"),
        ("name,x\nc,1\n", "names no channel"),
        ("name,x\na,1\na,2\n", "several rows for 'a'"),
        ("name,x,y\na,left,1\n", "'x'.*numbers.*left"),
        ("name,lat,lon\na,5000,1\n", "degrees"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
