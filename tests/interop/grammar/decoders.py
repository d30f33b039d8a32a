"""llguidance and llama.cpp behind one face: which characters may come next, and whether the text may end."""

import ctypes
import os
import string

from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " \n\té日"
# Uniform choices would hardly ever close a string or end a line.
WEIGHTS = dict.fromkeys(string.punctuation, 2) | {"\n": 30, '"': 14, " ": 22, "]": 20, "}": 20, ")": 20, "'": 5, "`": 5}


class Vocabulary:
    """Every byte, and the few longer characters that are sampled."""

    tokens = [bytes([byte]) for byte in range(256)] + ["é".encode(), "日".encode(), b"<end>"]
    eos_token_id = len(tokens) - 1
    bos_token_id = None
    special_token_ids = (eos_token_id,)

    def __call__(self, text):
        return list(text)


TOKENIZER = LLTokenizer(TokenizerWrapper(Vocabulary()))
TOKEN_IDS = {character: Vocabulary.tokens.index(character.encode()) for character in CHARACTERS}


class Guidance:
    format = "lark"

    def __init__(self, grammar):
        self.matcher = LLMatcher(TOKENIZER, LLMatcher.grammar_from_lark(grammar), log_level=0)
        assert not self.matcher.is_error(), self.matcher.get_error()

    def restart(self):
        assert self.matcher.reset(), self.matcher.get_error()

    def take(self, character):
        encoded = list(character.encode())
        return self.matcher.try_consume_tokens(encoded) == len(encoded)

    def allowed(self):
        bias = self.matcher.compute_logit_bias()
        assert not self.matcher.is_error(), self.matcher.get_error().splitlines()[0]
        return [character for character, token in TOKEN_IDS.items() if bias[token]]

    def may_end(self):
        return self.matcher.is_accepting()


class Element(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("value", ctypes.c_uint32))


def vector_of(item):
    class Vector(ctypes.Structure):
        _fields_ = tuple((name, ctypes.c_size_t) for name in ("begin", "end", "capacity"))

        def items(self):
            count = (self.end - self.begin) // ctypes.sizeof(item)
            return (item * count).from_address(self.begin) if count else ()

    return Vector


Stacks = vector_of(vector_of(ctypes.c_size_t))
LIBRARY = ctypes.CDLL(os.environ["LIBLLAMA"])


def function(symbol, result, *parameters):
    return ctypes.CFUNCTYPE(result, *parameters)((symbol, LIBRARY))


# The C interface reaches a grammar only through a model's vocabulary, so these are the C++ functions behind it.
POINTER, TEXT, SIZE = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t
parse = function(
    "_Z23llama_grammar_init_implPK11llama_vocabPKcS3_bPS3_mPKim",
    *(POINTER, POINTER, TEXT, TEXT, ctypes.c_bool, POINTER, SIZE, POINTER, SIZE),
)
free = function("_Z23llama_grammar_free_implP13llama_grammar", None, POINTER)
accept = function("_Z20llama_grammar_acceptP13llama_grammarj", None, POINTER, ctypes.c_uint32)
stacks = function("_Z24llama_grammar_get_stacksP13llama_grammar", ctypes.POINTER(Stacks), POINTER)
CHAR_NOT, CHAR_RANGE_END, CHAR_ALTERNATIVE = 4, 5, 6


class Llama:
    format = "gbnf"

    def __init__(self, grammar):
        self.text, self.grammar, self.classes = grammar.encode(), None, {}
        self.restart()

    def restart(self):
        free(self.grammar)
        self.grammar, self.classes = parse(None, self.text, b"root", False, None, 0, None, 0), {}
        assert self.grammar, "llama.cpp refuses the grammar"

    def stacks(self):
        return [stack.items() for stack in stacks(self.grammar).contents.items()]

    def take(self, character):
        accept(self.grammar, ord(character))
        return bool(stacks(self.grammar).contents.items())

    def allowed(self):
        return sorted(set().union(*(self.class_at(stack[-1]) for stack in self.stacks() if stack)))

    def may_end(self):
        return not all(self.stacks())

    def class_at(self, address):
        if address not in self.classes:
            elements, ranges, at = ctypes.cast(address, ctypes.POINTER(Element)), [], 0
            while at == 0 or elements[at].type == CHAR_ALTERNATIVE:
                is_range = elements[at + 1].type == CHAR_RANGE_END
                ranges.append(range(elements[at].value, elements[at + is_range].value + 1))
                at += 1 + is_range
            is_negated = elements[0].type == CHAR_NOT
            self.classes[address] = {it for it in CHARACTERS if any(ord(it) in each for each in ranges) != is_negated}
        return self.classes[address]


def refused_at(decoder, text):
    """The start of `text` through the first character that is refused, or None if it is taken whole."""
    decoder.restart()
    for index, character in enumerate(text):
        if not decoder.take(character):
            return text[: index + 1]
    return None if decoder.may_end() else text


def sample(decoder, random, longest=600):
    """A random text of the grammar."""
    while True:
        decoder.restart()
        text = ""
        while len(text) < longest:
            if decoder.may_end() and random.random() < (0.1 if text.count("\n") < 3 else 0.6):
                return text
            allowed = decoder.allowed()
            if not allowed:
                assert decoder.may_end(), f"a dead end after {text!r}"
                return text
            text += random.choices(allowed, [WEIGHTS.get(character, 1) for character in allowed])[0]
            assert decoder.take(text[-1]), text
