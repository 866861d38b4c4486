import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobaya_bbnet.errors import TableError
from cobaya_bbnet.runs import reader

NAMES = ["ombh2", "dNeff"]
EXPECTED = [[0.02237, -0.5], [0.025, 1.0]]


def read(folder, text):
    path = folder / "table.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return reader.read_table(path, NAMES).stack(NAMES).tolist()


FORMS = {
    "commas": "ombh2,dNeff\n0.02237,-0.5\n0.025,1\n",
    "commas and spaces": "ombh2, dNeff\n0.02237, -0.5\n0.025 , 1",
    "tabs": "ombh2\tnote\tdNeff\n0.02237\t\t-0.5\n0.025\ttwo words\t1\n",
    "aligned tabs": "ombh2\t\tdNeff\n0.02237\t-0.5\n0.025\t\t\t1\n",
    "tabs under a spaced #": "#\tombh2\tdNeff\n0.02237\t-0.5\n0.025\t1\n",
    "semicolons": "ombh2;dNeff\n0.02237;-0.5\n0.025;1\n",
    "decimal commas": "ombh2;dNeff\n0,02237;-0,5\n0,025;1,000\n",
    "spaces": "  ombh2   dNeff\n 0.02237 -0.5\n 0.025    1\n",
    "getdist": "#   weight  minuslogpost ombh2 dNeff\n 1 3.2 0.02237 -0.5\n 4 2.2 0.025 1\n",
    "order and case": "DNEFF,OmBh2\n-0.5,0.02237\n1,0.025\n",
    "extra columns": 'name,ombh2,dNeff,note\n"a, b",0.02237,-0.5,\nc,0.025,1,nan\n',
    "index column": ",ombh2,dNeff\n0,0.02237,-0.5\n1,0.025,1\n",
    "quotes": '"ombh2","dNeff"\n"0.02237","-0.5"\n"0.025","1"\n',
    "blank lines": "\nombh2,dNeff\n\n0.02237,-0.5\n,\n  \n0.025,1\n\n",
    "comments": "# ombh2 and dNeff\nombh2,dNeff\n# ombh2 and dNeff\n0.02237,-0.5\n#0.03,0\n0.025,1\n",
    "title": "Scan of ombh2, 2 points\n2027-01-02\n\nombh2,dNeff\n0.02237,-0.5\n0.025,1\n",
    "title naming the columns": "Scan of ombh2 and dNeff\nombh2,dNeff\n0.02237,-0.5\n0.025,1\n",
    "trailing separators": "ombh2,dNeff,\n0.02237,-0.5,\n0.025,1,,\n",
    "crlf": "ombh2,dNeff\r\n0.02237,-0.5\r\n0.025,1\r\n",
    "bom": "\ufeffombh2,dNeff\n0.02237,-0.5\n0.025,1\n",
    "latin-1 title": b"Donn\xe9es\nombh2,dNeff\n0.02237,-0.5\n0.025,1\n",
    "typeset minus": "ombh2,dNeff\n0.02237,\N{MINUS SIGN}0.5\n0.025,1\n",
    "utf-16": "ombh2\tdNeff\r\n0.02237\t-0.5\r\n0.025\t1\r\n".encode("utf-16"),
    "units row": "ombh2,dNeff,tau_n\n-,[1],s\n0.02237,-0.5,878\n0.025,1,878\n",
    "units in the header": "ombh2 tau_n [s] dNeff\n0.02237 878 -0.5\n0.025 878 1\n",
    "trailing comments": "ombh2 dNeff\n0.02237 -0.5 # standard, or so\n0.025 1 #high\n",
    "savetxt": "# ombh2 dNeff\n2.237e-02,-5.0e-01\n2.5e-02,1.0e+00\n",
    "labels that start with #": "id,ombh2,dNeff\n#1,0.02237,-0.5\n# a note\n#2,0.025,1\n",
    "a chain's row commented out": "# weight ombh2 dNeff\n1 0.02237 -0.5\n#2 0.03 0\n1 0.025 1\n",
    "a wordy comment": "# ombh2 or dNeff, as DeltaN\n# ombh2 DeltaN\n0.02237 -0.5\n0.025 1\n",
    "a line break in a cell": 'ombh2,note,dNeff\n0.02237,"two\nlines",-0.5\n0.025,5" disk,1\n',
    "files joined": "# ombh2 dNeff\n0.02237 -0.5\n# ombh2 dNeff\n0.025 1\n",
    "other codes' names": "# Omega_b_h2 DeltaN\n0.02237 -0.5\n0.025 1\n",
    "fortran": "ombh2 dNeff\n0.2237D-01 -0.5d0\n2.5D-2 +1.\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_read_alike(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ombh2,dNeff\n0.02,0\n\n0.03,abc\n", "line 4: dNeff is 'abc'"),
        ("ombh2,dNeff\n0.02,0\n0.03,nan\n", "line 3: dNeff is 'nan'"),
        ("ombh2,dNeff\n0.02,0\n0.03,1e999\n", "line 3: dNeff"),
        ("ombh2,dNeff\n0.02,\n", "line 2: dNeff is ''"),
        ("ombh2,dNeff\n0.02,0\n#N/A,1\n", "line 3: ombh2 is '#N/A'"),
        ("ombh2 dNeff\n0.02 0\n0.03\n", "line 3: 1 values"),
        ("ombh2 dNeff\n0.02 0 7\n", "line 2: 3 values"),
        ("ombh2,dNeff\n0,02,0,5\n", "line 2: 4 values"),
        ("ombh2;dNeff\n0,02;1.000\n", "line 2.*decimal marks"),
        ("ombh2;dNeff\n0.02;1\n0.02;1,000\n", "line 3.*decimal marks"),
        ("ombh2;dNeff\n1;1,000\n", "ambiguous"),
        ("ombh2,Neff\n0.02,3\n", "no column dNeff. Did you mean 'Neff'"),
        ("ombh2,dNeff,DNEFF\n0.02,0,1\n", "dNeff 2 times"),
        ("ombh2,dNeff\n0.02,0\ndNeff,ombh2\n0,0.02\n", "line 3"),
        ("0.02,0\nombh2,dNeff\n0.03,0\n", "no header"),
        ("ombh2,dNeff\n", "no rows"),
        ("", "no header"),
        ("# ombh2 dNeff\n0.02 0\n# dNeff ombh2\n0 0.02\n", "line 3: a second header"),
        ("ombh2,dNeff\nnan,nan\n0.02,0\n", "line 2: ombh2 is 'nan'"),
    ],
)
def test_bad_tables_name_their_cause(tmp_path, text, message):
    with pytest.raises(TableError, match=message):
        read(tmp_path, text)


def test_an_oversized_table_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(reader.MAX_BYTES + 1)
    with pytest.raises(TableError, match="256 MiB"):
        reader.read_table(tmp_path / "huge", NAMES)


@given(
    rows=st.lists(st.lists(st.floats(-1e30, 1e30), min_size=2, max_size=2), min_size=1, max_size=8),
    separator=st.sampled_from([",", ";", "\t", " ", ", ", "   "]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    prefix=st.sampled_from(["", "#", "# ", "\ufeff"]),
    exponent=st.sampled_from("eEdD"),
)
def test_any_numbers_survive_any_form(tmp_path_factory, rows, separator, newline, prefix, exponent):
    lines = [separator.join(repr(value).replace("e", exponent) for value in row) for row in rows]
    assert read(tmp_path_factory.mktemp("t"), newline.join([prefix + separator.join(NAMES), *lines])) == rows
