"""A cause is named only on evidence that could have ruled it out, and a second mistake is admitted."""

import re

import pytest

from course_utils.checks.diagnosis.signatures import hash_outcome, match_exactly
from course_utils.checks.failure import Diagnosis
from course_utils.checks.wording import say
from tests.assignments.typing_in import failure_of

RIGHT = {
    "cached_attention": """\
def cached_attention(queries, keys, values, cache, attend):
    if cache is not None:
        old_keys, old_values = cache
        keys = torch.cat([old_keys, keys], dim=-2)
        values = torch.cat([cache[1], values], dim=-2)
    return attend(queries, keys, values), (keys, values)""",
    "causal_attention": """\
def causal_attention(queries, keys, values):
    T, d = queries.shape[-2:]
    S = keys.shape[-2]
    scores = queries @ keys.transpose(-2, -1) / d**0.5
    hidden = torch.ones(T, S).tril(S - T) == 0
    scores = scores.masked_fill(hidden, -math.inf)
    return scores.softmax(-1) @ values""",
    "layer_norm": """\
def layer_norm(x, gain, bias, eps=1e-5):
    mean = x.mean(-1, keepdim=True)
    variance = ((x - mean) ** 2).mean(-1, keepdim=True)
    return (x - mean) / torch.sqrt(variance + eps) * gain + bias""",
    "add_positions": """\
def add_positions(vectors, table, start=0):
    end = start + vectors.shape[-2]
    if end > len(table): raise ValueError("too long")
    return vectors + table[start:end]""",
    "transformer_block": """\
def transformer_block(x, norm_1, attend, norm_2, feed):
    x = x + attend(norm_1(x))
    return x + feed(norm_2(x))""",
    "verify_guess": """\
def verify_guess(target, draft, guess, generator=None):
    ratio = (target / draft).gather(-1, guess[..., None])[..., 0]
    rejected = torch.rand(guess.shape, generator=generator) >= ratio
    leftover = (target - draft).clamp(min=0)
    result = guess.clone()
    result[rejected] = torch.multinomial(leftover[rejected], 1, generator=generator)[:, 0]
    return result""",
    "micro_f1": """\
def micro_f1(truth, guesses, ignore=None):
    hits = total = 0
    for real, guess in zip(truth, guesses):
        if real == guess != ignore:
            hits += 1
        total += (real != ignore) + (guess != ignore)
    return 2 * hits / total if hits else 0.0""",
    "paired_interval": """\
def paired_interval(arm, baseline, t):
    gaps = [arm[seed] - baseline[seed] for seed in arm if seed in baseline]
    n = len(gaps)
    if n < 2:
        raise ValueError("too few: " + str(n))
    half = t * statistics.stdev(gaps) / math.sqrt(n)
    return statistics.fmean(gaps) - half, statistics.fmean(gaps) + half""",
    "best_spelling": """\
def best_spelling(word, scores):
    best = {0: (0.0, [])}
    for end in range(1, len(word) + 1):
        for start in range(end):
            if start in best and word[start:end] in scores:
                way = best[start][0] + scores[word[start:end]], best[start][1] + [word[start:end]]
                best[end] = max(way, best.get(end, way))
    if len(word) not in best:
        raise ValueError(word)
    score, tokens = best[len(word)]
    return tokens""",
    "split_text": """\
def split_text(text, digits=1):
    number = rf"\\d{{1,{digits}}}"
    return re.findall(" ?[A-Za-z]+|" + number + r"| ?[^A-Za-z\\d\\s]+|\\s", text)""",
    "chat_ids": """\
def chat_ids(turns, encode, start_id, end_id):
    ids, mask = [], []
    for role, text in turns:
        head, body, tail = [start_id] + encode(role + "\\n"), encode(text) + [end_id], encode("\\n")
        ids += head + body + tail
        mask += [0] * len(head) + [int(role == "assistant")] * len(body) + [0] * len(tail)
    return ids, mask""",
}
# The exercise, the right text and the slip, the cause, and the line that is pointed at.
SINGLE_SLIPS = [
    ("cached_attention", "[old_keys, keys]", "old_keys, keys", "slip.ungrouped-arguments", 4),
    ("cached_attention", "cache[1]", "cache[2]", "slip.off-by-one", 5),
    ("cached_attention", "old_keys, old_values =", "q, old_keys, old_values =", "slip.needless-part", 3),
    ("verify_guess", ".clamp(min=0)", "", "verify_guess.negative-weights", 6),
    ("micro_f1", "2 * hits", "hits", "f1.half", 0),
    ("micro_f1", "zip(truth, guesses)", "truth, guesses", "slip.missing-zip", 3),
    ("paired_interval", "str(n)", "n", "slip.error-text", 5),
    ("paired_interval", "raise ValueError", "raise Exception", "slip.wrong-exception", 5),
    ("best_spelling", "return tokens", "return score, tokens", "best_spelling.result", 0),
    ("causal_attention", "queries.shape[-2:]", "queries.shape", "slip.unpacks-shape", 2),
    ("causal_attention", "d**0.5", "(d ^ 0.5)", "slip.caret-for-power", 4),
    ("causal_attention", "d**0.5", "d^0.5", "slip.caret-for-power", 4),
    ("causal_attention", ".masked_fill(hidden, -math.inf)", " + hidden * -math.inf",
     "slip.zero-times-infinity", 6),
    ("causal_attention", "tril", "triu", "slip.wrong-triangle", 5),
    ("causal_attention", "transpose(-2, -1)", "transpose(1, 2)", "slip.wrong-axis", 4),
    ("layer_norm", ", keepdim=True", "", "slip.missing-keepdim", 2),
    ("transformer_block", "attend(norm_1(x))", "attend(norm_1(x), x, x)", "slip.argument-count", 2),
    ("add_positions", 'if end > len(table): raise ValueError("too long")', "assert end <= len(table)",
     "slip.assert-for-raise", 3),
    ("split_text", '" ?[A-Za-z]+|"', '"( ?[A-Za-z]+)|"', "slip.capturing-group", 3),
    ("split_text", "{{1,{digits}}}", "{1,digits}", "slip.braces-in-f-string", 2),
    ("add_positions", "[start:end]", "[start, end]", "slip.index-for-slice", 4),
    ("add_positions", 'ValueError("too long")', '"too long"', "slip.raises-text", 3),
    ("add_positions", '"too long"', 'f"{P} rows"', "slip.undefined-name", 3),
    ("best_spelling", "def ", "import functools\n@functools.cache\ndef ", "slip.decorator", 0),
    ("verify_guess", "1, generator=generator", "1, generator", "slip.needs-keyword", 6),
    ("verify_guess", "(target - draft).clamp(min=0)", "torch.max(target - draft, 0)",
     "slip.max-with-number", 4),
    ("chat_ids", "ids, mask = [], []", "ids = mask = []", "slip.shared-list", 2),
]  # fmt: skip
# The exercise, two slips, and a cause that is true of one of them.
DOUBLE_SLIPS = [
    ("causal_attention", ("d**0.5", "d^0.5"), ("tril", "triu"), "slip.caret-for-power"),
    ("causal_attention", ("tril", "triu"), ("d**0.5", "d"), "slip.wrong-triangle"),
    ("layer_norm", ("torch.sqrt", "math.sqrt"), (" + bias", ""), "layer_norm.affine"),
    ("layer_norm", (", keepdim=True", ""), (" + eps)", ") + eps"), "layer_norm.eps-place"),
    ("micro_f1", ("2 * hits", "hits"), (" if hits else 0.0", ""), "f1.half"),
    ("micro_f1", ("hits += 1", "hits =+ 1"), ("2 * hits", "hits"), "slip.overwrites"),
    ("transformer_block", ("x = x + attend", "x += attend"), ("norm_2(x)", "x"), "slip.changes-tensor"),
    ("paired_interval", ("n < 2", "n <= 2"), ("math.sqrt(n)", "sqrt(n)"), "slip.missing-import"),
]  # fmt: skip


def failure_with(exercise, *slips):
    source = RIGHT[exercise]
    for right, wrong in slips:
        assert right in source
        source = source.replace(right, wrong)
    return failure_of(exercise, source)


@pytest.mark.parametrize("exercise", RIGHT)
def test_without_a_slip_it_passes(exercise):
    assert failure_with(exercise) is None


@pytest.mark.parametrize(("exercise", "right", "wrong", "cause", "line"), SINGLE_SLIPS)
def test_one_slip_gets_its_own_cause_and_no_other(exercise, right, wrong, cause, line):
    failure = failure_with(exercise, (right, wrong))
    assert failure.cause == cause, str(failure)
    assert re.findall(r"\n  at +line (\d+)", str(failure)) == ([str(line)] if line else [])
    assert say("state.more") not in str(failure)


@pytest.mark.parametrize(("exercise", "one", "other", "cause"), DOUBLE_SLIPS)
def test_one_of_two_slips_is_named_and_the_other_is_admitted(exercise, one, other, cause):
    failure = failure_with(exercise, one, other)
    assert failure.cause == cause and say("state.more") in str(failure), str(failure)


@pytest.mark.parametrize(
    ("exercise", "right", "wrong"),
    [
        ("chat_ids", "encode(text)", "[text]"),
        ("chat_ids", "body + tail", "body"),
        ("cached_attention", "attend(queries, keys, values)", "attend"),
        ("paired_interval", "statistics.stdev(gaps)", "statistics.stdev(gaps, ddof=1, axis=0)"),
    ],
)
def test_an_edit_that_only_ends_an_error_or_drops_code_is_no_second_slip(exercise, right, wrong):
    failure = failure_with(exercise, (right, wrong))
    assert say("state.more") not in str(failure) and "needless" not in failure.cause, str(failure)


def test_a_known_answer_with_two_mistakes_admits_the_second():
    start = "def bits_per_byte(log_probs, text):\n    return -sum(log_probs) * math.log(2) / "
    both, one = (failure_of("bits_per_byte", start + size) for size in ("len(text)", "len(text.encode())"))
    assert both.cause == one.cause == "bits_per_byte.base"
    assert say("state.more") in str(both) and say("state.more") not in str(one)


def test_a_line_that_must_go_is_not_said_to_be_wrongly_indented():
    source = """\
def bpe_encode(text, merges):
    ids = list(text.encode())
    for new_id, pair in enumerate(merges, 256):
        out, i = [], 0
        while i < len(ids):
            is_pair = tuple(ids[i : i + 2]) == pair
            out.append(new_id if is_pair else ids[i])
            i += 2 if is_pair else 1
        if out == ids:
            break
        ids = out
    return ids"""
    assert failure_of("bpe_encode", source).cause == "slip.needless-line"


def test_a_right_guard_is_not_blamed_because_reversing_it_skips_the_faults():
    source = """\
def verify_guess(target, draft, guess, generator=None):
    p, q = target.reshape(-1, target.shape[-1]), draft.reshape(-1, target.shape[-1])
    result = guess.reshape(-1).clone()
    rows = torch.arange(len(result))
    ratio = q[rows, result] / p[rows, result]
    rejected = torch.rand(len(result), generator=generator) >= ratio
    if rejected.any():
        leftover = p[rejected]
        result[rejected] = torch.multinomial(leftover, 1, generator=generator).squeeze(-1)
    return result.reshape(guess.shape)"""
    assert failure_of("verify_guess", source).cause != "slip.reversed-test"


def test_lines_that_could_each_hold_the_slip_are_all_shown():
    product = "def embed(weight, ids):\n    table = -weight\n    rows = table[ids]\n    return rows"
    assert re.findall(r"line (\d)", str(failure_of("embed", product))) == ["2", "3", "4"]


def test_a_table_of_constants_is_not_taken_for_remembered_state():
    source = "SCALE = {'k': 3}\ndef entropy(p):\n    return SCALE.get('k', 1) * torch.special.entr(p).sum(-1)"
    assert failure_of("entropy", source).cause != "slip.keeps-state"
    source = "seen = {}\ndef count_pairs(ids):\n    for pair in zip(ids, ids[1:]):\n"
    source += "        seen[pair] = seen.get(pair, 0) + 1\n    return dict(seen)"
    assert failure_of("count_pairs", source).cause == "slip.keeps-state"


def test_different_errors_have_different_signatures():
    def raising(error):
        failure = Diagnosis("").with_evidence(error)
        failure.__cause__ = error
        return hash_outcome(failure)

    errors = [TypeError("a"), IndexError("a"), RuntimeError("size 2"), RuntimeError("size 3")]
    assert len({raising(error) for error in errors}) == len(errors)
    assert raising(RuntimeError("the size must be 2")) == raising(RuntimeError("size 2"))


def test_a_long_signature_matches_although_one_result_is_rounded_differently():
    known = [("bits", [f"h{i}" for i in range(20)])]
    assert match_exactly([*known[0][1][:-1], "other"], known) == "bits"
    assert match_exactly([*known[0][1][:-2], "other", "another"], known) == ""
    assert match_exactly(["h0", "h1", "h2", "other"], [("bits", ["h0", "h1", "h2", "h3"])]) == ""
