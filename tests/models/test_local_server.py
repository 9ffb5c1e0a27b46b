import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from council_core.deliberation import prompts
from council_core.deliberation.ruling import read_ruling
from council_core.errors import CouncilError
from council_core.models.local import lead_role, seat_role, serving

pytest_plugins = ["tests.support.local_model"]


@pytest.fixture(scope="module")
def server(local_model_path):
    with serving(local_model_path, threads=1) as server:
        yield server


def ask(server, question, *, system="Be brief.", api_key=None, **options):
    key = api_key or server.api_key
    with openai.OpenAI(base_url=server.base_url, api_key=key, max_retries=0) as client:
        chunks = client.chat.completions.create(
            model="local",
            messages=[{"role": "system", "content": system}, {"role": "user", "content": question}],
            temperature=0,
            stream=True,
            **options,
        )
        return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)


def test_the_converted_model_answers_several_requests_at_once(server):
    def capital(country):
        return ask(server, f"What is the capital of {country}?", max_tokens=12)

    with ThreadPoolExecutor() as pool:
        france, italy = pool.map(capital, ["France", "Italy"])
    assert "Paris" in france
    assert "Rome" in italy


def test_only_loopback_with_the_key_is_served(server):
    assert server.base_url.startswith("http://127.0.0.1:")
    with pytest.raises(openai.AuthenticationError):
        ask(server, "Hello", api_key="wrong")


def test_a_seat_ends_with_a_bottom_line(local_model_path):
    with serving(local_model_path, threads=1, role=seat_role()) as seat:
        assert prompts.bottom_line(ask(seat, "What is the capital of France?"))


def test_a_lead_gives_a_ruling_of_its_own_and_not_the_example(local_model_path):
    members = "A: The capital of France is Paris.\nB: Paris is the capital of France."
    with serving(local_model_path, threads=1, role=lead_role(2)) as lead:
        reply = ask(lead, members, system=prompts.JUDGE)
    ruling = read_ruling(reply, finished=True)
    assert ruling.verdict
    assert ruling.answer_is_whole
    assert set(ruling.assessments) == {"A", "B"}
    assert "lease" not in reply


def test_leaving_in_the_middle_of_a_reply_is_prompt_and_silent(local_model_path, capfd):
    with (
        serving(local_model_path, threads=1) as server,
        openai.OpenAI(base_url=server.base_url, api_key=server.api_key) as client,
    ):
        endless = client.chat.completions.create(
            model="local",
            messages=[{"role": "user", "content": "Hello"}],
            stream=True,
            extra_body={"ignore_eos": True},
        )
        next(endless)
        leaving = time.monotonic()
    assert time.monotonic() - leaving < 5
    with pytest.raises(openai.APIConnectionError):
        ask(server, "Hello")
    assert capfd.readouterr() == ("", "")


def test_a_file_that_is_no_model_is_named(tmp_path):
    pytest.importorskip("xllamacpp", reason="needs the demo extra")
    broken = tmp_path / "broken.gguf"
    broken.write_text("not a model")
    with pytest.raises(CouncilError, match=r"could not serve .*broken\.gguf"), serving(broken):
        pass
