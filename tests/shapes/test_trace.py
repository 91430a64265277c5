import pytest

from backburn.kit.errors import InputError, InputWarning
from backburn.shapes.files.trace import read_trace

pytestmark = pytest.mark.filterwarnings("error::backburn.kit.errors.InputWarning")


@pytest.mark.parametrize(
    "text",
    [
        "a\nb\na\nc\n",
        "Cache Key\r\na\r\n\r\nb\r\na\r\nc",
        "page\nb\npage\nc\n",
        "page_1\npage_2\npage_1\npage_3\n",
        'url\n"/a,1"\n"/a,2"\n"/a,1"\n/c\n',
        "status,URL\n200,a\n200,b\n200,a\n404,c\n",
        "request_id,user_id,object_id\n1,9,a\n2,9,b\n3,9,a\n4,9,c\n",
        "time key\n1 a\n2 b\n3 a\n4 c\n",
        "ts;key\n10,5;c\n0,25;a\n9,75;a\n2;b\n",
        "key,timestamp\nc,1700000003\na,1700000002\nb,1700000002\na,1700000001\n",
        "key,response time\na,9\nb,3\na,2\nc,1\n",
        "key,date,time\nc,1.2.2025,1:00\nb,31.1.2025,9:00\na,31.1.2025,13:00\na,30.1.2025,23:00\n",
        "key,time\nb,2025-01-01T12:00+02:00\na,2025-01-01T09:00Z\na,2025-01-01T11:00Z\nc,2025-02-01",
        "key,time\nb,1/13/25 1:00:00.5 PM\na,1/13/25 1:00:00.25 PM\nc,2/1/25\na,1/14/25 9:00 AM",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_requests_come_in_order_however_they_were_saved(saved, text, encoding):
    assert read_trace(saved(text, encoding)).keys.tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    "text",
    [
        "key,size\na,1500\nb,2000000\na,-\n",
        'key,bytes\na,"1,500"\nb,"2,000,000"\na,0\n',
        "Key;Größe\na;1.500\nb;2.000.000\na;1.200\n",
        "key,size\na,1.5 kB\nb,2MB\na,1500 B\n",
        "key;Size (kB)\na;1,5\nb;2000\na;1,5\n",
    ],
)
def test_sizes_are_bytes(saved, text):
    assert read_trace(saved(text)).sizes.tolist() == [1_500, 2_000_000, 1_500]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("key\n", "no requests"),
        ("1,a,5\n2,b,6\n", "no column gives the key"),
        ("key,size\na,-4\n", "line 2, column 'size': '-4' cannot be a size"),
        ("key,pinned\na,maybe\n", "line 2, column 'pinned': 'maybe' is neither"),
        ("key,time\na,2025-01-01\nb,soon\n", "line 3, column 'time': 'soon' is not a time"),
    ],
)
def test_a_bad_trace_is_refused(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_trace(saved(text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,what\n1,a\n2,a\n", "no key is asked for twice"),
        ("key,size\na,1\n,2\na,1\n", "rows with no key, 1 in all"),
        ("key,size\na,4\nb,\na,4\n", "median size"),
        ("key,date\na,01/02/2025\na,02/02/2025\n", "as day first"),
    ],
)
def test_what_had_to_be_assumed_is_said(saved, text, cause):
    with pytest.warns(InputWarning, match=cause):
        read_trace(saved(text))
