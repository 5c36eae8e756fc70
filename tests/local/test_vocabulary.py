import pytest
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from groundwire.models.embedded.vocabulary import Vocabulary

TEXT = 'the Île is 1⁄2 of "东京"\n🙂'
CONTROLS = ["<|end|>", "</s>"]


def byte_level():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(["the Île is of"], trainer)
    return tokenizer


def sentencepiece():
    names = [*(f"<0x{n:02X}>" for n in range(256)), "▁", "i", "s", "Î", "is", "▁is"]
    vocabulary = {name: token for token, name in enumerate(names)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("i", "s"), ("▁", "is")], byte_fallback=True))
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback()])
    return tokenizer


@pytest.fixture(params=[byte_level, sentencepiece])
def tokenizer(request):
    built = request.param()
    built.add_special_tokens(CONTROLS)
    return built


def test_pieces_join_to_the_texts_bytes(tokenizer):
    pieces = Vocabulary(tokenizer).pieces
    assert b"".join(pieces[token] for token in tokenizer.encode(TEXT).ids) == TEXT.encode()


def test_spelling_is_exact_and_uses_long_tokens(tokenizer):
    tokens = Vocabulary(tokenizer).spell(TEXT.encode())
    assert tokenizer.decode(tokens) == TEXT
    assert tokenizer.encode(" is").ids[0] in tokens


def test_control_tokens_are_neither_written_nor_read_from_text(tokenizer):
    vocabulary, controls = Vocabulary(tokenizer), set(map(tokenizer.token_to_id, CONTROLS))
    text = "a<|end|>b</s>"
    assert controls <= set(tokenizer.encode(text).ids)
    assert controls.isdisjoint(tokenizer.encode(vocabulary.inert(text + "\ud800")).ids)
    assert controls.isdisjoint(vocabulary.pieces)
