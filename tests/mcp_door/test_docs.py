from tests.api.examples import blocks, point_at, run_python
from tests.support.council import MERGED


async def test_the_example_in_the_docs_works(server, key, monkeypatch, capsys):
    point_at(server, key, monkeypatch)
    (example,) = blocks("mcp.md", "python")
    await run_python(example)
    assert MERGED in capsys.readouterr().out
