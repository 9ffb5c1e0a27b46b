import asyncio
import json

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import checks

from tests.support.databases import on_both_databases

JSON = {"Content-Type": "application/json"}
ASKED = {"question": "Hm?"}
CHAT = {"model": "alpha", "messages": [{"role": "user", "content": "Hm?"}]}
FILE = {"name": "a.txt", "text": "a"}
BAD = [
    ("POST runs", {"question": "a\0b"}, 400, "question: Value error, holds a NUL"),
    ("POST runs", {"question": "a\ud800"}, 400, "question"),
    ("POST runs", {"question": " "}, 400, "empty"),
    ("POST runs", {"question": 7}, 400, "question"),
    ("POST runs", {"question": "a" * 40_001}, 413, "40,000"),
    ("POST runs", ASKED | {"counsil": "x"}, 400, "counsil"),
    ("POST runs", ASKED | {"\ud800": 1}, 400, "body"),
    ("POST runs", ASKED | {"council": ""}, 400, "council"),
    ("POST runs", ASKED | {"council": "default", "model": "alpha"}, 400, "not several"),
    ("POST runs", ASKED | {"members": []}, 400, "Select at least two"),
    ("POST runs", ASKED | {"members": list("abcdefghij")}, 413, "up to 9"),
    ("POST runs", ASKED | {"attachments": [FILE] * 11}, 413, "up to 10"),
    ("POST runs", ASKED | {"attachments": [{"name": "a", "base64": "é\ud800"}]}, 400, "base64"),
    ("POST runs", ASKED | {"attachments": [FILE | {"name": "a.pdf"}]}, 400, "a.pdf could not"),
    ("POST runs", "{", 400, "JSON"),
    ("POST runs", "[" * 100_000, 400, "parsing"),
    ("POST runs?wait=nan", ASKED, 400, "wait"),
    ("POST chat/completions", CHAT | {"n": 10**40}, 400, "n: "),
    ("POST chat/completions", CHAT | {"model": "council/\0"}, 400, "NUL"),
    (
        "POST chat/completions",
        CHAT | {"messages": [{"role": "user", "content": 1}]},
        400,
        "content",
    ),
    (
        "POST chat/completions",
        CHAT
        | {
            "messages": [
                {
                    "role": "user",
                    "content": [
                        {"type": "text", "text": "Hm?"},
                        {"type": "image_url", "image_url": {"url": "data:image/png;base64,\ud800"}},
                    ],
                }
            ]
        },
        400,
        "NUL or half",
    ),
    ("POST presets", {"name": "a" * 2_000_000}, 413, "over 1 MB"),
    ("PATCH presets/default", {"version": 10**40}, 409, "meanwhile"),
    ("POST agents", {"handle": "a", "model": "alpha", "owner": "\0"}, 400, "NUL"),
    ("GET presets/%00", None, 400, "NUL"),
    ("GET runs/%00", None, 404, "no such run"),
    (f"GET runs?limit={10**40}", None, 400, "limit"),
    ("GET runs?conversation_id=%00", None, 400, "NUL"),
    ("GET credits?month=13", None, 400, "month"),
    ("POST knowledge/none/documents", {}, 400, "file"),
]


@on_both_databases
async def test_a_bad_request_is_told_its_cause(api, models):
    for route, body, status, cause in BAD:
        method, path = route.split()
        content = json.dumps(body) if isinstance(body, dict) else body
        response = await api.request(method, f"/v1/{path}", content=content, headers=JSON)
        assert response.status_code == status, (route, cause, response.text)
        assert cause in response.json()["error"]["message"]
    assert not models.requests


async def test_every_route_keeps_to_the_openapi_file(api, server, key):
    schema = schemathesis.openapi.from_dict((await api.get("/openapi.json")).json())
    schema.validate()
    checks.load_all_checks()
    names = (
        "not_a_server_error",
        "status_code_conformance",
        "content_type_conformance",
        "response_schema_conformance",
    )
    wanted = checks.CHECKS.get_by_names(names)
    operations = [each.ok() for each in schema.include(path_regex="^/v1/").get_all_operations()]
    assert len(operations) > 30

    def fuzz(operation):
        @settings(max_examples=4, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy())
        def call(case):
            case.call_and_validate(
                server.url, headers={"Authorization": f"Bearer {key}"}, checks=wanted
            )

        call()

    for operation in operations:
        assert operation.definition.raw["security"] == [{"key": []}]
        await asyncio.to_thread(fuzz, operation)
