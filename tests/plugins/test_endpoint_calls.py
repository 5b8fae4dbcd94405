"""The client of `endpoint`, against a mock that has the faults of real servers."""

import socket
import threading
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

import textgen_bench as tgb
from mock_chat import HANG_UP, Reply, completion, failure, serving
from support import MemoryTraining, build, load_corpus, scenes, sentences
from tgbench_endpoint import calling

KEY = "sk-Test/0123456789abcdef"
PLAIN = tgb.Decoding()
UNESCAPED = '{"choices": [{"message": {"content": "Café"}}]}'


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TGBENCH_API_KEY", KEY)
    monkeypatch.setattr(calling, "_FIRST_WAIT", 0.0001)
    with serving() as server:
        yield server


@pytest.fixture
def endpoint(server, tmp_path):
    """Makes a new instance each time, as a new run would, over one folder of answers."""

    def make(corpus=None, fit=True, **options):
        model = build("models", "endpoint", **{"url": server.url, "model": "m", **options})
        model.cache_folder = tmp_path / "cache"
        if fit:
            model.fit(corpus or scenes(), MemoryTraining())
        return model

    return make


def error_of(model, count=1, decoding=PLAIN):
    with pytest.raises(tgb.TgbenchError) as caught:
        model.sample(count, 0, decoding)
    message = str(caught.value)
    assert "\n" not in message and KEY.lower()[-10:] not in message.lower()
    return message


def contents(request, role):
    return [turn["content"] for turn in request.body["messages"] if turn["role"] == role]


def test_each_sample_is_one_call_with_training_examples_of_its_own(server, endpoint):
    endpoint(examples=3).sample(5, 0, tgb.Decoding(temperature=0.7, top_p=0.9))
    first = server.requests[0]
    assert (first.path, first.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert set(first.body) == {"model", "messages", "max_tokens", "temperature", "top_p", "seed"}
    assert (first.body["model"], first.body["temperature"], first.body["top_p"]) == ("m", 0.7, 0.9)
    shown = {tuple(contents(request, "assistant")) for request in server.requests}
    assert [len(examples) for examples in shown] == [3] * 5
    assert set().union(*shown) <= set(map(tgb.as_written, scenes().train.sentences))
    assert len({request.body["seed"] for request in server.requests}) == 5


def test_replies_fill_the_template_and_keep_the_order_of_their_sources(server, endpoint):
    server.behaviour = lambda request: completion(contents(request, "user")[-1])
    corpus = load_corpus("scenes-pairs", size=200)
    model = endpoint(corpus, template='Ask, as {"q": 1}: {source}', examples=2)
    sources = sentences(*(f"cat {number}" for number in range(30)))
    assert model.respond(sources, None) == [f'Ask, as {{"q": 1}}: cat {n}' for n in range(30)]
    first = server.requests[0]
    assert first.body["temperature"] == 0
    pairs = zip(corpus.train.sources, corpus.train.sentences, strict=True)
    known = {(f'Ask, as {{"q": 1}}: {tgb.as_written(s)}', tgb.as_written(t)) for s, t in pairs}
    shown = set(zip(contents(first, "user"), contents(first, "assistant"), strict=False))
    assert len(shown) == 2 and shown <= known


def test_a_repeated_source_has_one_likeliest_reply_but_draws_of_its_own(server, endpoint):
    sources = sentences("a cat", "a dog", "a cat")
    for seed, calls in ((None, 2), (0, 3)):
        server.requests.clear()
        assert endpoint(fit=False).planned_calls(sources, seed, PLAIN) == calls
        endpoint().respond(sources, seed)
        assert len({request.body["seed"] for request in server.requests}) == calls
        assert endpoint(fit=False).planned_calls(sources, seed, PLAIN) == 0


def test_more_samples_or_other_concurrency_pay_only_for_what_is_new(server, endpoint):
    few = endpoint(concurrency=1).sample(10, 0, PLAIN)
    unfitted = endpoint(fit=False)
    assert unfitted.planned_calls(25, 0, PLAIN) == 15
    assert unfitted.planned_calls(25, 0, tgb.Decoding(temperature=0.5)) == 25
    assert unfitted.planned_calls(25, 1, PLAIN) == 25
    assert endpoint(concurrency=5).sample(25, 0, PLAIN)[:10] == few
    assert len(server.requests) == 25


def test_a_line_that_a_kill_cut_short_costs_that_answer_alone(server, endpoint, tmp_path):
    texts = endpoint().sample(6, 0, PLAIN)
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert endpoint().sample(6, 0, PLAIN) == endpoint().sample(6, 0, PLAIN) == texts
    assert len(server.requests) == 7


def test_calls_overlap_up_to_the_concurrency(server, endpoint):
    together, threads = threading.Barrier(4, timeout=30), []

    def behaviour(request):
        if request.number:
            threads.append(sum(other.reply is None for other in server.requests))
            together.wait()

    server.behaviour = behaviour
    endpoint(concurrency=4).sample(13, 0, PLAIN)
    assert max(threads) == 4 and len(server.requests) == 13


def test_the_cap_stops_a_run_and_the_next_goes_on(server, endpoint):
    server.first(failure(429))
    message = error_of(endpoint(max_calls=7), 12)
    assert "max_calls=7" in message and "Stored answers (7)" in message
    assert len(endpoint(max_calls=5).sample(12, 0, PLAIN)) == len(server.answered()) == 12
    assert len(endpoint(max_calls=0).sample(12, 0, PLAIN)) == 12


def test_answers_under_way_are_stored_when_another_call_fails(server, endpoint):
    together = threading.Barrier(4, timeout=30)

    def behaviour(request):
        if request.number:
            together.wait()
        return failure(403) if request.number == 1 else time.sleep(0.2)

    server.behaviour = behaviour
    assert "403" in error_of(endpoint(concurrency=4), 5)
    assert endpoint(fit=False).planned_calls(5, 0, PLAIN) == 1


@pytest.mark.parametrize(
    "fault",
    [
        failure(429),
        failure(429, headers={"Retry-After": "soon"}),
        failure(429, headers={"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}),
        failure(500),
        Reply(502, "<html>Bad gateway</html>"),
        HANG_UP,
        Reply(200, '{"choices": [{"mess'),
        Reply(200, "{}", {"Content-Length": 100}),
        Reply(200, {"choices": []}),
        Reply(200, {"choices": None}),
        Reply(200, {"error": {"message": "upstream failed"}}),
        completion("half a", "error"),
    ],
)
def test_a_passing_fault_is_retried(server, endpoint, fault):
    server.first(failure(503), fault, fault, completion("A cat."))
    assert endpoint().sample(1, 0, PLAIN) == ["A cat."]


@pytest.mark.parametrize("form", ["seconds", "fraction", "date"])
def test_no_call_is_sent_before_retry_after(server, endpoint, form):
    together, until = threading.Barrier(2, timeout=30), []

    def behaviour(request):
        if request.number in (1, 2):
            together.wait()
        if request.number == 1:
            now = time.time()
            value, end = {
                "seconds": ("1", now + 1),
                "fraction": ("0.9", now + 0.9),
                "date": (formatdate(int(now) + 2, usegmt=True), int(now) + 2),
            }[form]
            until.append(end)
            return failure(429, headers={"Retry-After": value})
        return time.sleep(0.6) if request.number == 2 else None

    server.behaviour = behaviour
    endpoint(concurrency=2).sample(5, 0, PLAIN)
    assert min(request.time for request in server.requests[3:]) >= until[0] - 0.01


def test_a_call_that_keeps_losing_its_turn_to_others_does_not_give_up(
    server, endpoint, monkeypatch
):
    monkeypatch.setattr(calling, "_LONGEST_WAIT", 0.05)
    monkeypatch.setattr(calling, "_FIRST_WAIT", 0.05)

    def behaviour(request):
        unlucky = request.number and request.body == server.requests[1].body
        if unlucky and sum(other.body == request.body for other in server.requests) < 9:
            return failure(429)
        return time.sleep(0.01)

    server.behaviour = behaviour
    assert len(endpoint(concurrency=2, retries=5).sample(60, 0, PLAIN)) == 60


def test_waits_double_until_the_retries_are_spent(server, endpoint, monkeypatch):
    monkeypatch.setattr(calling, "_FIRST_WAIT", 0.02)
    server.behaviour = lambda _: failure(503, "Loading model")
    assert "503 (Loading model)" in error_of(endpoint(retries=3), 5)
    times = [request.time for request in server.requests]
    assert len(times) == 4
    assert all(times[n + 1] - times[n] >= 0.02 * 2**n for n in range(3))


@pytest.mark.parametrize(
    ("reply", "words", "calls"),
    [
        (failure(401, f"Wrong key {KEY[:8]}***{KEY[-4:]}"), "Check the key in TGBENCH_API_KEY", 1),
        (failure(403, f"{KEY} may not"), "403 ([key] may not)", 1),
        (failure(404, "No model m"), "404 (No model m). Check endpoint.url", 1),
        (Reply(404, f"<p>\n{'x ' * 140}{KEY}\x1b[2J {'y ' * 9999}"), "404 (<p> x x", 1),
        (failure(400, "Context is\nfull"), "(Context is full). Check", 1),
        (failure(429, code="insufficient_quota"), "Add credit", 1),
        (failure(429, type="insufficient_quota", code="credit_balance_exhausted"), "Add credit", 1),
        (failure(429, headers={"Retry-After": "86400"}), "86400 seconds", 1),
        (Reply(200, {"choices": [], "echo": KEY}), "sent no chat completion", 3),
        (Reply(200, "<html>Welcome</html>"), "ends with the API's /v1", 3),
    ],
)
def test_a_lasting_fault_is_one_line_after_few_calls(server, endpoint, reply, words, calls):
    server.behaviour = lambda _: reply
    message = error_of(endpoint(), 50)
    assert words in message and len(message) < 500
    assert "\x1b" not in message and KEY[:7] not in message
    assert len(server.requests) == calls


def test_a_slow_or_absent_server_is_named(server, endpoint):
    server.behaviour = lambda _: time.sleep(0.3)
    assert "did not answer in 0.05 seconds" in error_of(endpoint(timeout=0.05))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        assert f"Cannot reach {url}" in error_of(endpoint(url=url))


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (completion(" Two\nlines. \n"), "Two\nlines."),
        (completion(None), ""),
        (completion("A ca", "content_filter"), ""),
        (failure(400, code="content_filter"), ""),
        (completion([{"type": "thinking"}, {"type": "text", "text": "A cat."}]), "A cat."),
        (completion("<think>\nA dog?</think>\nA cat."), "A cat."),
        (completion("A dog?\n</think>\n\nA cat.<|im_end|>"), "A cat."),
        (completion("<think>A dog", "length"), ""),
        (completion("猫 \ud83d"), "猫 ?"),
        (Reply(200, UNESCAPED, {"Content-Type": "text/plain"}), "Café"),
        (completion(f"Bearer {KEY} or {KEY.lower()}"), "Bearer [key] or [key]"),
    ],
)
def test_what_counts_as_the_answer(server, endpoint, reply, text):
    server.first(reply)
    assert endpoint().sample(1, 0, PLAIN) == endpoint().sample(1, 0, PLAIN) == [text]
    assert len(server.requests) == 1


def test_cut_off_answers_are_kept_and_counted(server, endpoint, monkeypatch):
    warnings = []
    monkeypatch.setattr(calling.logger, "warning", lambda text, *a: warnings.append(text % a))
    server.first(completion("A cat on", "length"))
    assert endpoint(max_tokens=3).sample(4, 0, PLAIN)[0] == "A cat on"
    assert "1 of 4 answers were cut off at 3 tokens" in warnings[0]


def test_paragraphs_get_more_tokens_than_captions(server, endpoint):
    paragraphs = replace(scenes(), train=tgb.Split(sentences("word " * 300)))
    endpoint().sample(1, 0, PLAIN)
    endpoint(paragraphs).sample(1, 1, PLAIN)
    short, long = (request.body["max_tokens"] for request in server.requests)
    assert short < 100 and long > 600


def test_reasoning_that_the_template_opened_is_no_answer_when_cut_off(server, endpoint):
    server.first(completion("A dog?</think>A cat."), completion("A dog? Or", "length"))
    assert endpoint().sample(2, 0, PLAIN) == ["A cat.", ""]


@pytest.mark.parametrize("text", [None, "<think>Let me see", "Let me see"])
def test_a_model_that_spends_every_token_on_reasoning_is_stopped_early(server, endpoint, text):
    server.behaviour = lambda _: completion(text, "length")
    assert "higher endpoint.max_tokens" in error_of(endpoint(concurrency=1), 1000)
    assert len(server.requests) == 20


REFUSALS = {
    "named in param": lambda name: failure(400, "Unsupported parameter", param=name),
    "named in the message": lambda name: failure(400, f"Unrecognized argument supplied: {name}"),
    "as FastAPI does": lambda name: Reply(422, {"detail": f"Unexpected fields: {{'{name}'}}"}),
}


def refusing(names, style="named in param"):
    return lambda request: next((REFUSALS[style](n) for n in names if n in request.body), None)


@pytest.mark.parametrize("style", REFUSALS)
def test_refused_fields_that_change_no_result_are_learned_once(server, endpoint, style):
    server.behaviour = refusing(["max_tokens", "seed", "temperature", "top_p"], style)
    endpoint(max_tokens=50).sample(10, 0, PLAIN)
    assert len(server.requests) == 14
    assert set(server.requests[-1].body) == {"model", "messages", "max_completion_tokens"}
    assert server.requests[-1].body["max_completion_tokens"] == 50


@pytest.mark.parametrize(("name", "value"), [("top_k", 5), ("top_p", 0.5), ("temperature", 0.5)])
def test_a_refused_decoding_is_dropped_only_when_the_user_says_so(server, endpoint, name, value):
    server.behaviour = refusing([name])
    decoding = tgb.Decoding(**{name: value})
    assert f'endpoint.extra={{"{name}":null}}' in error_of(endpoint(), 5, decoding)
    assert len(server.requests) == 1
    endpoint(extra={name: None, "min_p": 0}).sample(1, 0, decoding)
    assert server.requests[-1].body["min_p"] == 0


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(server, endpoint, status):
    with serving() as other:
        server.first(Reply(status, "", {"Location": f"{other.url}/chat/completions?key={KEY}"}))
        assert f"a redirect to {other.url}" in error_of(endpoint())
        assert other.requests == []


def test_no_other_credential_is_sent(server, endpoint, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-other")
    monkeypatch.delenv("TGBENCH_API_KEY")
    server.first(failure(401))
    assert "It needs a key" in error_of(endpoint())
    assert "Authorization" not in server.requests[0].headers


def test_a_key_as_it_was_pasted(server, endpoint, monkeypatch):
    monkeypatch.setenv("TGBENCH_API_KEY", f" {KEY}\r\n")
    endpoint().sample(1, 0, PLAIN)
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    monkeypatch.setenv("TGBENCH_API_KEY", f"{KEY}\n{KEY}")
    assert "Copy the key again" in error_of(endpoint(), 2)


def test_a_placeholder_key_leaves_the_samples_alone(server, endpoint, monkeypatch):
    monkeypatch.setenv("TGBENCH_API_KEY", "EMPTY")
    server.first(completion("An empty room."))
    assert endpoint().sample(1, 0, PLAIN) == ["An empty room."]


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_a_server_on_this_machine_is_called_past_any_proxy(server, endpoint, monkeypatch, variable):
    with serving() as proxy:
        for name in ("no_proxy", "http_proxy", "all_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        for seed, host in enumerate(["127.0.0.1", "localhost"]):
            endpoint(url=server.url.replace("127.0.0.1", host)).sample(1, seed, PLAIN)
        assert (len(server.requests), proxy.requests) == (2, [])


def test_the_row_says_that_the_server_may_decode_otherwise(endpoint):
    notes = endpoint(fit=False).fit(scenes(), MemoryTraining()).notes
    assert any("may change the decoding" in note for note in notes)


def test_each_label_is_asked_for_with_examples_of_its_class(server, endpoint):
    train = tgb.Split(sentences("a cat", "a dog", "an oak"), labels=["pet", "pet", "tree"])
    model, labels = endpoint(replace(scenes(), train=train), concurrency=1), ["tree", "pet", "tree"]
    assert endpoint(fit=False).planned_calls(labels, 0, PLAIN) == 3
    model.sample_labelled(labels, 0, PLAIN)
    tree, pet, _ = server.requests
    assert contents(tree, "user") == ["Write a new text.\nClass: tree"] * 2
    assert contents(tree, "assistant") == ["an oak"]
    assert sorted(contents(pet, "assistant")) == ["a cat", "a dog"]
    assert endpoint(fit=False).planned_calls([*labels, "pet"], 0, PLAIN) == 1


def test_a_prompt_is_continued_at_the_given_decoding_and_not_repeated(server, endpoint):
    corpus = replace(scenes(), train=tgb.Split(sentences("The old dog sleeps all day.")))
    prompts, cool = sentences("A grey cat", "A grey cat"), tgb.Decoding(temperature=0.5)
    server.first(completion("A grey cat purrs."), completion("hisses."))
    assert endpoint(fit=False).planned_calls(prompts, 0, cool) == 2
    assert endpoint(corpus).continue_prompts(prompts, 0, cool) == ["purrs.", "hisses."]
    assert endpoint(fit=False).planned_calls(prompts, 0, cool) == 0
    first = server.requests[0]
    asked = [text.rpartition("\n")[2] for text in contents(first, "user")]
    assert (asked, first.body["temperature"]) == (["The old dog", "A grey cat"], 0.5)
    assert contents(first, "assistant") == ["sleeps all day."]
