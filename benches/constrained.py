#!/usr/bin/env python3
"""Has a small model write scripts with and without a library's grammar, and counts those that Capy takes.

Usage: constrained.py [CAPY]

Needs the PyPI packages torch, transformers and llguidance. It downloads the model from huggingface.co.
"""

import importlib
import json
import re
import subprocess
import sys
from collections import Counter
from typing import Any

from measure import CAPY

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SAMPLES_PER_TASK = 10
MAX_TOKENS = 80
TEMPERATURE = 0.7
TASKS = [
    ("postgres", "A table of books, each with a title and a price."),
    ("compose", "A web service from the image nginx:1.27, on port 80."),
    ("kubernetes", "An app called shop from the image shop:1.4, with three replicas."),
    ("page", "A page with a heading, a paragraph and a button."),
]
MISMATCHES = {"token", "no-match", "block", "nesting"}

# Imported by name, so that the lints need none of them installed.
torch, transformers, guidance, guidance_hf = map(
    importlib.import_module, ["torch", "transformers", "llguidance", "llguidance.hf"]
)


def capy(*arguments: str, script: str = "") -> subprocess.CompletedProcess[str]:
    program = sys.argv[1] if sys.argv[1:] else str(CAPY)
    return subprocess.run([program, *arguments], input=script, capture_output=True, text=True, check=False)


class Writer:
    def __init__(self) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(MODEL).float()
        self.vocabulary = guidance_hf.from_tokenizer(self.tokenizer)

    def write(self, prompt: str, grammar: str | None) -> list[str]:
        """One batch of answers. One that reaches `MAX_TOKENS` loses its unfinished line."""
        chat = [{"role": "user", "content": prompt}]
        text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        state = self.model(torch.tensor([self.tokenizer.encode(text)]), logits_to_keep=1)
        state.past_key_values.batch_repeat_interleave(SAMPLES_PER_TASK)
        matchers = [guidance.LLMatcher(self.vocabulary, grammar) for _ in range(SAMPLES_PER_TASK) if grammar]
        answers: list[list[int]] = [[] for _ in range(SAMPLES_PER_TASK)]
        end = self.tokenizer.eos_token_id
        for _ in range(MAX_TOKENS):
            for row, logits in enumerate(state.logits[:, -1].expand(SAMPLES_PER_TASK, -1)):
                has_ended = end in answers[row]
                answers[row].append(end if has_ended else pick(logits, matchers[row] if matchers else None))
            if all(end in answer for answer in answers):
                break
            state = self.model(torch.tensor([answer[-1:] for answer in answers]), past_key_values=state.past_key_values)
        texts = self.tokenizer.batch_decode(answers, skip_special_tokens=True)
        return [
            text if end in answer else text.rpartition("\n")[0] for text, answer in zip(texts, answers, strict=True)
        ]


def pick(logits: Any, matcher: Any) -> int:
    if matcher:
        allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
        logits = logits.masked_fill(allowed == 0, -torch.inf)
    token = int(torch.multinomial(torch.softmax(logits / TEMPERATURE, dim=0), 1))
    if matcher and not matcher.consume_token(token):
        raise RuntimeError(matcher.get_error())
    return token


def judge(library: str, answer: str) -> list[str]:
    """What can be said for an answer. One that holds a code fence is judged by what is inside."""
    fenced = re.search(r"^```\w*\n(.*?)(?:^```|\Z)", answer, re.DOTALL | re.MULTILINE)
    script = fenced[1] if fenced else answer
    if all(line.lstrip().startswith("#") or not line.strip() for line in script.splitlines()):
        return ["has no statement"]
    errors = capy("check", library, "-", "--message-format", "json", script=script).stderr.splitlines()
    codes = {error["code"] for error in map(json.loads, errors) if error.get("severity") == "error"}
    return ["does not match"] if codes & MISMATCHES else ["matches"] + ([] if codes else ["passes every check"])


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    writer = Writer()
    for is_held in False, True:
        verdicts: Counter[str] = Counter()
        for library, task in TASKS:
            prompt = f"{capy('docs', library, '--brief').stdout}\nAnswer with a script in this language only. {task}"
            for answer in writer.write(prompt, capy("grammar", library).stdout if is_held else None):
                verdict = judge(library, answer)
                verdicts.update(verdict)
                print(library, verdict, repr(answer), file=sys.stderr)
        print(f"{'with' if is_held else 'without'} the grammar, of {len(TASKS) * SAMPLES_PER_TASK}: {dict(verdicts)}")


if __name__ == "__main__":
    main()
