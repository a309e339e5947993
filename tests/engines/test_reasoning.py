"""Reasoning stays on the record, and out of her words."""

import pytest

from ajar.engines.reasoning import spoken_part, with_reasoning

FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"


@pytest.mark.parametrize(
    "raw",
    [
        "Hello there.",
        "<think>Be brief.</think>Hello there.<|im_end|>",
        "Be brief.\n</think>\n\nHello there.",
        "Be brief.</think>Hello there.",
        "Be brief. </think>\nHello there.",
        "</think>Hello there.",
        "<think></think>\nBe brief.\n</think>\nHello there.",
        "<thinking>\nBe brief.\n</thinking>\nHello there.",
        " <Thought>Be</Thought>\n<think>brief.</think> Hello there.",
        "Hello there.\n<thinking>That was brief.</thinking>",
        "<seed:think>Be brief.</seed:think>Hello there.",
        "[THINK]Be brief.[/THINK]Hello there.",
        "<|channel>thought\nBe brief.<channel|>Hello there.<turn|>",
        f"<|channel|>analysis<|message|>Be brief.{FINAL}Hello there.<|return|>",
        "<|channel|>final<|message|>Hello there.",
        "analysisBe brief.assistantfinalHello there.",
        with_reasoning(f"Be </think> brief.{FINAL}\n</think>\nVery.", "Hello there."),
    ],
)
def test_only_her_words_are_spoken(raw):
    assert spoken_part(raw) == "Hello there."


@pytest.mark.parametrize(
    "raw", ["<think>Be br", "<|channel|>analysis<|message|>Be br", "<|channel>thought\nBe br"]
)
def test_reasoning_that_never_ended_holds_no_words(raw):
    assert spoken_part(raw) == ""


@pytest.mark.parametrize(
    "words",
    [
        "The tag `</think>` ends it.",
        "Some models write <think> and then </think> round it.",
        "analysis is what I do.",
        "I think <b>so</b>.",
    ],
)
def test_a_marker_that_she_only_mentions_costs_her_no_word(words):
    assert spoken_part(words) == words
