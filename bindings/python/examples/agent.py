"""Capy as a tool in an agent's loop. `ask` is your model: it takes the messages so far and gives a script."""

from collections.abc import Callable

import capy

Message = dict[str, str]


def generate(library: capy.Library, task: str, ask: Callable[[list[Message]], str], tries: int = 3) -> str:
    messages = [
        {"role": "system", "content": f"Answer with a script and nothing else.\n\n{library.brief()}"},
        {"role": "user", "content": task},
    ]
    for _ in range(tries):
        script = ask(messages)
        try:
            return library.run(script)
        except capy.Error as error:
            messages += [{"role": "assistant", "content": script}, {"role": "user", "content": str(error)}]
    raise RuntimeError(messages[-1]["content"])
