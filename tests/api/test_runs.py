import asyncio
import base64
import json

import pytest

from council_core.errors import NotInPlan
from tests.api.client import ask, http_client, key_for, running
from tests.api.waiting import held_until
from tests.support.council import MERGED, Script, add_person, calls, until
from tests.support.databases import needs_postgres, on_both_databases
from tests.support.files import pdf_of
from tests.support.model_server import Says, Stalls

QUESTION = {"question": "Can we refund this?"}


async def start(api, wait=0, key=None, **fields):
    headers = {"Idempotency-Key": key} if key else {}
    return await api.post(
        "/v1/runs", params={"wait": wait}, json=QUESTION | fields, headers=headers
    )


async def answers(api, run_id):
    """The state and the answer, as a client that applies each event would have them."""
    async with api.stream("GET", f"/v1/runs/{run_id}/events") as response:
        async for line in response.aiter_lines():
            field, _, value = line.partition(": ")
            if field == "event":
                event = value
            elif field == "data":
                if event == "run":
                    run = json.loads(value)
                else:
                    run["answer"] += json.loads(value)
                yield run["state"], run["answer"]


async def test_a_run_is_its_snapshot_and_only_its_askers(server, api):
    run = (await start(api, wait=60)).json()
    path = f"/v1/runs/{run['id']}"
    assert run == (await server.services.runs.read(run["id"])).model_dump(mode="json")
    assert [each["id"] for each in (await api.get("/v1/runs")).json()] == [run["id"]]
    assert (await api.put(f"{path}/feedback", json={"helpful": True})).status_code == 204
    async with http_client(server, await key_for(server)) as other:
        assert (await other.get("/v1/runs")).json() == []
        for response in (
            *[await other.get(path + tail) for tail in ("", "/events", "/transcript")],
            *[await other.post(path + tail) for tail in ("/stop", "/answer-now")],
            await other.put(f"{path}/feedback", json={"helpful": False}),
        ):
            assert response.json()["error"]["code"] == "not_found"


async def test_a_conversation_continues_for_its_asker_alone(server, api, models):
    first = (await start(api, wait=60, question="A secret?", conversation_id="deal")).json()
    for name in ("deal", first["conversation_id"]):
        await start(api, wait=60, conversation_id=name, model="alpha")
        assert "A secret?" in models.requests[-1].text
    assert len((await api.get("/v1/runs?conversation_id=deal")).json()) == 3
    await ask(
        server,
        await add_person(server.services, "Bo"),
        "Hm?",
        conversation_id="deal",
        model="alpha",
    )
    assert "A secret?" not in models.requests[-1].text
    async with http_client(server, await key_for(server)) as other:
        assert (await start(other, conversation_id=first["conversation_id"])).status_code == 400


@on_both_databases
async def test_an_idempotency_key_stands_for_one_request_of_one_person(server, api, models):
    file = {"name": "terms.pdf", "base64": base64.b64encode(pdf_of(["Ten days."])).decode()}
    asked = {"key": "k", "attachments": [file], "wait": 60}
    same = await asyncio.gather(*(start(api, **asked) for _ in range(3)))
    assert len({response.json()["id"] for response in same}) == 1
    assert calls(models) == {"seats": 3, "verdict": 1}
    assert "Ten days." in models.requests[0].text
    for change in (
        {"question": "Other?"},
        {"depth": "quick"},
        {"conversation_id": "other"},
        {"attachments": []},
    ):
        assert (await start(api, **asked | change)).status_code == 409
    async with http_client(server, await key_for(server)) as other:
        assert (await start(other, key="k", question="Other?")).status_code == 201


@pytest.mark.parametrize("config", [{"plan": {"council": False}, "limits": {"runs_per_person": 1}}])
async def test_a_refusal_is_a_status_even_behind_a_queue(api, models):
    models.respond = Script(seats=Stalls())
    alone = await start(api)
    await start(api, model="alpha")
    for response in (alone, await start(api)):
        assert response.status_code == 403
        assert response.json() == {"error": {"code": "not_in_plan", "message": str(NotInPlan())}}
    assert (await start(api, model="alpha")).json()["state"] == "queued"


async def test_a_run_can_be_hurried_or_stopped(server, api, models):
    models.respond = Script(gamma=Stalls())
    hurried, stopped = [(await start(api)).json()["id"] for _ in range(2)]
    assert (await api.get(f"/v1/runs/{stopped}/transcript")).status_code == 409
    assert (await api.post(f"/v1/runs/{stopped}/stop")).json()["state"] == "stopped"
    await until(
        server.services, hurried, lambda run: sum(bool(m.initial) for m in run.members) == 2
    )
    assert (await api.post(f"/v1/runs/{hurried}/answer-now?wait=60")).json()["answer"] == MERGED
    assert (await api.get("/v1/credits")).json()["held"] == 0


@needs_postgres
@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_the_events_resume_on_another_replica(server, key, api, models):
    first, second = asyncio.Event(), asyncio.Event()
    models.respond = held_until(first, Says(chunks=["One,\n", "two", second, ", three."]))
    run_id = (await start(api, model="alpha")).json()["id"]
    first.set()
    events = answers(api, run_id)
    while await anext(events) != ("running", "One,\ntwo"):
        pass
    await events.aclose()
    async with running(server.services.settings) as replica, http_client(replica, key) as other:
        async for seen in answers(other, run_id):
            if seen == ("running", "One,\ntwo"):
                second.set()
    assert seen == ("answered", "One,\ntwo, three.")
    assert len(models.requests) == 1
