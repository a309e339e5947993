import json

import pytest

from ajar.house.errors import AjarError
from ajar.reach import wording
from ajar.reach.core.handoff import Failed, TimedOut
from tests.reach.cloud import KEY, answer, set_up

both = pytest.mark.parametrize("api", ["anthropic", "openai"])


@both
async def test_a_draft_carries_the_servers_own_count_and_its_cost(cloud, ask, api):
    draft = await ask(api)
    (request,) = cloud.requests
    assert request.path == {"anthropic": "/v1/messages", "openai": "/v1/chat/completions"}[api]
    body = json.loads(request.raw)
    assert body.keys() - {"system"} == {"model", "messages", "max_tokens"}
    assert body["messages"][-1] == {"role": "user", "content": "What is it?"}
    assert body["max_tokens"] == draft.card.terms.max_output_tokens
    assert draft.reply.text == "The answer."
    assert wording.draft_rows(draft)[-1] == ("Used", "1,000 tokens in, 200 out, $0.0060")


@both
@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (500, {"error": {"message": "it broke"}}, "HTTP 500.*it broke"),
        (429, {"error": {"message": "slow down"}}, "HTTP 429"),
        (401, {}, "HTTP 401"),
        (302, "", "redirect"),
        (307, "", "redirect"),
        (200, "<html>Sign in</html>", "not a model's answer"),
        (200, {}, "not a model's answer"),
        (200, "[" * 100_000, "not a model's answer"),
        (None, None, "Cannot reach"),
    ],
    ids=lambda value: str(value)[:12],
)
async def test_a_failing_server_sees_exactly_one_request(cloud, ask, api, status, body, cause):
    cloud.status, cloud.body = status, body
    with pytest.raises(Failed, match=cause):
        await ask(api)
    assert len(cloud.requests) == 1


@both
async def test_a_server_that_never_answers_is_asked_once(home, root, cloud, ask, api):
    await ask(api)  # so that loading the client is not what times out
    set_up(home, cloud, root, model={"timeout_seconds": 0.5})
    cloud.may_answer.clear()
    cloud.asked.clear()
    with pytest.raises(TimedOut, match=r"no answer in 0\.5 s"):
        await ask(api)
    assert cloud.asked.wait(10)
    assert len(cloud.requests) == 2


@pytest.mark.parametrize(
    ("api", "body", "cause"),
    [
        ("anthropic", answer("anthropic", "", "refusal"), "refused"),
        ("anthropic", answer("anthropic", "", "max_tokens"), "nothing before its token limit"),
        ("openai", answer("openai", "", "content_filter"), "refused"),
        ("openai", {"choices": [{"message": {"refusal": "I won't."}}]}, "refused: “I won't.”"),
        ("openai", answer("openai", None), "said nothing"),
    ],
)
async def test_a_refusal_or_a_silence_is_never_shown_as_an_answer(cloud, ask, api, body, cause):
    cloud.body = body
    draft = await ask(api)
    with pytest.raises(AjarError, match=cause):
        wording.require_answer(draft)
    assert len(cloud.requests) == 1


@pytest.mark.parametrize(("api", "ending"), [("anthropic", "max_tokens"), ("openai", "length")])
async def test_a_cut_answer_says_so_and_is_not_continued(cloud, ask, api, ending):
    cloud.body = answer(api, "It beg", ending)
    assert "Cut" in dict(wording.draft_rows(await ask(api)))
    assert len(cloud.requests) == 1


@pytest.mark.parametrize("usage", [None, {}, {"total_tokens": 9}])
async def test_no_count_is_invented_for_a_server_that_gives_none(cloud, ask, usage):
    cloud.body = answer("openai") | {"usage": usage}
    draft = await ask()
    assert (draft.reply.usage, draft.cost) == (None, None)


async def test_the_label_names_the_model_that_really_answered(cloud, ask):
    cloud.body = answer("openai") | {"model": "far-0"}
    assert "far-0 (asked as far-1)" in wording.draft_label(await ask())


async def test_a_provider_gets_its_own_key_and_no_other(home, root, cloud, ask, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "an-unrelated-token")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{cloud.url}/elsewhere")
    monkeypatch.setenv("FAR_KEY", "the-far-key")
    await ask("anthropic")
    await ask("openai")
    set_up(home, cloud, root, model={"key_env": "FAR_KEY"})
    await ask("openai")
    anthropic, keyless, keyed = cloud.requests
    assert anthropic.path == "/v1/messages"
    assert KEY in str(anthropic.headers) and "unrelated" not in str(anthropic.headers)
    assert "Authorization" not in keyless.headers and KEY not in str(keyless.headers)
    assert keyed.headers["Authorization"] == "Bearer the-far-key"


async def test_a_key_that_the_server_echoes_is_not_shown(cloud, ask):
    cloud.status, cloud.body = 401, {"error": {"message": f"Bad key {KEY}"}}
    with pytest.raises(Failed, match=r"Bad key \[key\]"):
        await ask("anthropic")


@pytest.mark.parametrize("ending", ["/", "/v1", "/v1/"])
async def test_an_anthropic_url_works_with_or_without_v1(home, root, cloud, ask, ending):
    set_up(home, cloud, root, model={"url": cloud.url + ending})
    await ask("anthropic")
    assert [request.path for request in cloud.requests] == ["/v1/messages"]
